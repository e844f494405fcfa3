/* The text file that node_exporter reads. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/* Replaces the config's metrics_file, if it names one, from the history. */
MUST_CHECK bool metrics_write(const Config *config, Store *store, GError **error);
