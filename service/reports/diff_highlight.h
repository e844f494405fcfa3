/* Splits a value into pieces for value.html: differing characters are highlighted, and invisible ones get a symbol. */
#pragma once

#include "checks/model/result_json.h"

bool char_is_invisible(gunichar character);

#define WHOLE_VALUES G_MAXINT32

/*
 * A value may be NULL. The pair is {source, target}, each with the characters highlighted that the other lacks.
 * One of more than `longest` characters is cut down to the part around the first difference.
 */
json_t *highlight_value(const char *value, glong longest);
json_t *highlight_pair(char *const value[SIDES], glong longest);
