/* The settings that a table's rows bear out. Their texts hold names and counts, and never a sampled value. */
#pragma once

#include "checks/db/type.h"
#include "checks/model/spec.h"

typedef struct {
    const DbColumn *source;
    const DbColumn *copy; /* NULL if the target has none */
    ColumnRule rule;      /* its name is not set */
    bool ignored;
    bool masked;
    bool unexplained; /* no rule gives its copy's values, or it has no copy while the target has columns to spare */
} ColumnFinding;

typedef struct {
    GArray *columns;  /* ColumnFinding: one for each of the source's */
    GArray *computed; /* ColumnRule: the columns that the job computes from others */
    GPtrArray *key;   /* the source's names */
    bool refuses_key;
    Grain grain;
    GArray *partition[SIDES]; /* PartitionColumn; empty for none */
    const char *source_where;
    const char *created;
    const char *updated;
    const char *deleted;
    GTimeZone *zones[SIDES]; /* of zoneless times, if it is not the business's; else NULL */
    bool partition_is_guessed;
    guint paired_rows;
    bool is_a_proven_copy; /* other columns than the key agree in those rows, beyond chance */

    GPtrArray *evidence; /* strings */
    GPtrArray *doubts;   /* strings: what a person has to settle */
    GStringChunk *texts;
} Findings;

Findings *findings_new(const DbTable *source);
void findings_free(Findings *findings);

static inline ColumnFinding *findings_column(const Findings *findings, guint position)
{
    return &g_array_index(findings->columns, ColumnFinding, position);
}

/* By the source's exact name; or NULL. */
const ColumnFinding *findings_column_named(const Findings *findings, const char *name);

/* Whether the column is compared as it is stored, perhaps under another name. */
bool column_finding_is_plain(const ColumnFinding *column);

/* A text that lives as long as the findings. */
const char *findings_text(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define FINDINGS_EVIDENCE(findings, ...)                                                                               \
    g_ptr_array_add((findings)->evidence, (gpointer)findings_text((findings), __VA_ARGS__))
#define FINDINGS_DOUBT(findings, ...)                                                                                  \
    g_ptr_array_add((findings)->doubts, (gpointer)findings_text((findings), __VA_ARGS__))
