/* Turns differences into a status, a severity and the reasons for it. */
#pragma once

#include "checks/verdict/evidence.h"

/* For showing: sets each threshold that `spec` leaves out to the one that then applies. */
void grade_fill_thresholds(TableSpec *spec);

/* A metric of two counts; COUNT_UNKNOWN becomes null. */
void grade_add_counts(TableResult *result, const char *name, const int64_t counts[SIDES]);

/* Missing columns that are not waived, and under schema = "exact" any finding. */
void grade_schema(const Plan *plan, TableResult *result);

/* Takes back what grade_schema() added. The severity stays, unless no other finding is left. */
void grade_forget_schema(TableResult *result);

/* For a superseded snapshot whose record that waiver had excused. */
void grade_ended_waiver(const Plan *plan, const Waiver *waiver, TableResult *result);

/* The difference between `result`'s two counts, where rows were not paired. */
void grade_counts(const Plan *plan, TableResult *result);

/* The signal's count, if it has one, against the whole partition's in the target. */
void grade_signal_rows(const Plan *plan, int64_t target, TableResult *result);

/* What holds at any level: the signal's count against the target's, and a partition that is empty on both sides. */
void grade_volume(const Plan *plan, TableResult *result);

/* For a result with the source's count. */
void grade_absent_table(const Plan *plan, TableResult *result);

/* A superseded snapshot that is like neither side of its record. It is never graded milder than that record. */
void grade_rewritten(const Plan *plan, int64_t rows_then, const char *evidence, TableResult *result);

/* The differing rows, sums and quantiles, for a result whose counts are filled in. */
void evidence_grade(const DiffEvidence *evidence, TableResult *result);
