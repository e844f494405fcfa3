/* The state of alerts, as `alert list` shows it. */
#pragma once

#include "service/config/config.h"
#include "service/history/outbox_undelivered.h"

#include <jansson.h>

/* The document of `alert list --format json`: incidents, silences, channels, stuck, rejected and dropped. */
json_t *overview_read(const Config *config, Store *store, GError **error);

/* Its array `incidents` alone. */
json_t *overview_read_incidents(Store *store, GError **error);

json_t *overview_alert_json(const UndeliveredAlert *alert);
