/* The notice that waivers are about to end. */
#pragma once

#include "alerting/alert.h"
#include "common/language.h"

/* A text about one or more of the table's Waiver, with no row's value. `config_path` is as in Message. */
Alert *waiver_ending_alert(const TableSpec *table, const GPtrArray *waivers, Language language, const char *config_path,
                           int64_t now);
