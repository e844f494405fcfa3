/* The tables `rule_results` and `rule_keys`: what each rule of a check found. */
#pragma once

#include "service/history/record_reader.h"
#include "service/history/tolerant_write.h"

/* `rules` holds RuleResult. */
MUST_CHECK bool rule_records_save(TolerantWriter *writer, int64_t check_id, const GPtrArray *rules, GError **error);

/* Takes a check's id. Give each of its rows, in order, to rule_records_read(). */
extern const char rule_records_sql[];
void rule_records_read(TableResult *result, RecordReader *reader);

/* These read the columns `kind` and `status`. */
RuleKind row_next_rule_kind(RecordReader *reader);
RuleStatus row_next_rule_status(RecordReader *reader);
