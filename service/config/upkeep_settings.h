/* The `weekly_digest` and `retention` sections. */
#pragma once

#include "service/config/config.h"

extern const Setting weekly_digest_settings[];
extern const Setting retention_settings[];

/* Once the channels have been read: each one that the digest names must be there, and take a text. */
void weekly_digest_check(Config *config, const config_setting_t *root);
