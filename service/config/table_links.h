/* What leads from a table's result to the table: its `runbook`, its `job_url`, and where its sides are. */
#pragma once

#include "checks/model/result.h"
#include "service/config/table_settings.h"

/* Refuses all but an http or https URL with no login, whose placeholders can be filled in. It never quotes the text. */
MUST_CHECK bool table_link_check(const char *text, GError **error);

/* Its `runbook` or `job_url` for that partition. NULL, with no error, if `text` is NULL. */
char *table_link_fill(const TableConfig *table, Partition partition, const char *text, GError **error);

/* CONNECTION: TABLE, as the settings name a side. */
char *table_side_text(const TableSpec *spec, Side side);

/*
 * Gives the result the table's links for that partition, in characters that no channel takes for markup. A side that
 * the check did not reach, as for a late sync, is named as the settings have it.
 */
void table_links_add(const TableConfig *table, Partition partition, TableResult *result);
