/* The English sentences of the product with their Chinese, from common/zh/. docs/languages.md describes the files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PART_FIXED,
    PART_CHOICE,   /* %{later|earlier} */
    PART_NUMBER,   /* %{number}: 1,234 or -0.5 or 12.5% */
    PART_NAME,     /* %{name}: anything within one clause, copied */
    PART_VERBATIM, /* %{verbatim}: anything, copied */
    PART_TEXT,     /* %{text}: clauses, of which those that are sentences are translated */
    PART_GROUP,    /* %{rows}: an entry of the group `rows` */
    PART_ARGUMENT, /* in a translation: %{2}, or %{2|晚|早} for a choice */
} FormatPartKind;

typedef struct {
    FormatPartKind kind;
    char *text; /* the fixed text, or the name of the group */
    size_t length;
    char **choices; /* or NULL */
    guint argument; /* from 0 */
} FormatPart;

enum { MAX_FORMAT_ARGUMENTS = 12 };

typedef struct {
    GArray *english; /* FormatPart */
    GArray *chinese;
} CatalogueEntry;

/* The group of whole sentences. */
#define SENTENCE_GROUP "sentence"

/* CatalogueEntry; NULL if there is no such group. They are loaded once, for all threads, and never freed. */
const GPtrArray *catalogue_group(const char *name);

/* The Chinese of the entry whose English is exactly this, or NULL. */
const char *catalogue_find(const char *group, const char *english);
