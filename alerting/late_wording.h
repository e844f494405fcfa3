/* Syncs that are late together, in the words of one alert. */
#pragma once

#include "alerting/wording.h"

/* Whether the alert says that a table's sync is late. */
bool alert_is_late_sync(const Alert *alert);

/* `alerts` holds at least one such Alert. */
Wording *late_wording_new(const GPtrArray *alerts, Language language, const char *config_path);
