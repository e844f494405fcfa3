/* From what a person types to the column, row or rule that a waiver is of. */
#pragma once

#include "checks/model/result.h"
#include "service/config/table_settings.h"

/* A waiver with its kind, and its name or key as typed. A key is COLUMN=VALUE[,…], with \ before a value's comma. */
Waiver *waiver_subject_parse(WaiverKind kind, const char *text, GError **error);

/*
 * Gives the subject the table's own spelling, and hides a masked key. Refuses one that the table does not have, or that
 * a waiver could not cover. `described` is a result with the table's columns and key; a rule needs none.
 */
MUST_CHECK bool waiver_subject_resolve(Waiver *waiver, const TableConfig *table, const TableResult *described,
                                       GError **error);

/* The one of `waivers` that is of the subject as typed. */
const Waiver *waiver_subject_find(const Waiver *typed, const GPtrArray *waivers, GError **error);

/* Its key as --key takes it, with the values of `masks` hidden; NULL if it has none. */
char *waiver_key_text(const Waiver *waiver, char *const *masks);
