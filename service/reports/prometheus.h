/* Prometheus metrics: the text file that node_exporter reads, and what the console serves. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/* All that the history shows. That is not when a tick last ran, which only the file tells. */
MUST_CHECK bool metrics_append(GString *out, const Config *config, Store *store, GError **error);

/* Replaces the config's metrics_file, if it names one, from the history. */
MUST_CHECK bool metrics_write(const Config *config, Store *store, GError **error);
