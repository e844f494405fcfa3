/* The `channels` section of the config. */
#pragma once

#include "alerting/channel.h"
#include "service/config/config.h"

extern const Setting channel_settings[];

/* Sets a GPtrArray of Channel, which the reader keeps. */
void channels_read(SettingsReader *reader, const config_setting_t *node, void *field);

/* Gives the top-level language to each channel that names none. */
void channels_default_language(const Config *config);

/* The error suggests the nearest name. */
const Channel *channel_named(const Config *config, const char *name, GError **error);

/* Fails unless `name` is a chat or mail channel. */
MUST_CHECK bool channel_check_takes_text(const Config *config, const char *name, GError **error);
