/* What a check found that could be waived. */
#pragma once

#include "checks/model/result.h"
#include "service/console/http/console_request.h"

#include <jansson.h>

/*
 * {columns, rules, keys}, each a list of {value, text, is_chosen}; NULL if all are empty. A value is a kind of waiver,
 * a space, and what that option of `waive` takes. The keys are of the rows that `result` lists.
 */
json_t *waiver_choices_json(const ConsoleRequest *request, const TableConfig *table, const TableResult *result,
                            const char *chosen);
