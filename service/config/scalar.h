/* Turns one text into the field of a setting. For setting.c. */
#pragma once

#include "service/config/setting.h"

/* `text` must live as long as the reader. */
MUST_CHECK bool scalar_parse(SettingsReader *reader, const Setting *setting, const char *text, void *field,
                             GError **error);
