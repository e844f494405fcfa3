/* A value cut into pieces for value.html, so that what differs, and what has no shape of its own, can be seen. */
#pragma once

#include "checks/model/result_json.h"

bool char_is_invisible(gunichar character);

/* Either takes NULL for NULL. The pair is {source, target}, with the characters marked that the other side lacks. */
json_t *highlight_value(const char *value);
json_t *highlight_pair(char *const value[SIDES]);
