/* The value of a setting, written out. */
#pragma once

#include "service/config/setting.h"

/* NULL if it is not set, and for a group or a custom setting. A secret is written like any other text. */
char *setting_text(const Setting *setting, const void *record);
