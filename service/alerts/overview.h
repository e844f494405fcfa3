/* The state of alerts, as `alert list` shows it. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

#include <jansson.h>

/* The document of `alert list --format json`: incidents, silences, channels and rejected. */
json_t *overview_read(const Config *config, Store *store, GError **error);
