/* Names the likely causes of a difference, each with its evidence. Where there is no pattern it names none. */
#pragma once

#include "checks/verdict/evidence.h"

/* From the counts alone. True if one side is empty, which rules out the other causes. */
bool causes_from_counts(const Plan *plan, int64_t source_rows, int64_t target_rows, TableResult *result);

/* Of missing and extra rows. */
void causes_from_keys(const DiffEvidence *evidence, TableResult *result);

/* Adds a cause, or joins it to the one that has this code. Takes over both texts. */
void causes_add(TableResult *result, const char *code, char *evidence, char *next);

/* "all 37 changed rows", "12 of the 37 changed rows", "all 1,000 changed rows examined". The caller frees it. */
char *causes_share(int64_t rows, int64_t examined, bool sampled, const char *kind);

/* The same of the graded examples of a kind. It says why they are not as many as the result's count of that kind. */
char *causes_share_of_kind(const DiffEvidence *evidence, DifferenceKind kind, int64_t rows);
