/* The weekly review as a short text for chat and mail. */
#pragma once

#include "service/config/config.h"
#include "service/history/store.h"

/* Queues it if this week's is due and no other process has done so. An idle call reads one row. */
MUST_CHECK bool weekly_digest_queue(const Config *config, Store *store, bool *queued, GError **error);
