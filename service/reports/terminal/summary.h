/* Results for people, on standard output: a line for each table, then what is wrong, worst first. */
#pragma once

#include "checks/model/result.h"
#include "common/terminal.h"

/* The word for a result: its severity if it has one, else its status. */
const char *summary_word(Status status, Severity severity);
Style summary_style(Status status, Severity severity);

/*
 * `results` is sorted, and may hold summaries. Without `everything`, long lists are cut short. The caller prints a last
 * line of its own.
 */
void summary_print(const GPtrArray *results, bool everything);

/* "1 critical, 11 match; 2 broken rules" */
char *summary_totals(const GPtrArray *results);

Style severity_style(Severity severity);
