/* What `history` prints: recorded checks, as a table or as JSON. */
#pragma once

#include "checks/model/result_json.h"
#include "service/config/config.h"
#include "service/history/check_summaries.h"

/* The filter's table is as a person typed it. For one table, its latest check is also printed in full. */
MUST_CHECK bool check_list_print(const Config *config, Store *store, const CheckFilter *filter, GError **error);

/* {checks}, each with all its details. If the history fails midway, the document is left unfinished. */
MUST_CHECK bool check_list_print_json(const Config *config, Store *store, const CheckFilter *filter, GError **error);
