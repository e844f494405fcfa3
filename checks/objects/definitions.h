/* Whether two pieces of SQL define the same thing. */
#pragma once

#include "checks/db/sql_lexer.h"
#include "checks/model/spec.h"

typedef enum {
    DEFINITIONS_SAME,
    DEFINITIONS_ALIKE, /* but for parentheses and casts, which two versions of a server print in their own ways */
    DEFINITIONS_DIFFER,
} DefinitionLikeness;

/* The maps are from a source's name to its target's, both in lower case. Each may be NULL. */
typedef struct {
    SqlSyntax syntax[SIDES];
    const char *schema[SIDES]; /* of the object itself */
    GHashTable *tables;
    GHashTable *other_names;
    bool printed_by_two_versions;
} DefinitionContext;

/* Spacing, comments, needless quotes, the case of words, and the name of the object's own schema do not count. */
DefinitionLikeness definitions_compare(const char *source, const char *target, const DefinitionContext *context);

/* A map for DefinitionContext. */
GHashTable *name_map_new(void);
void name_map_add(GHashTable *map, const char *source, const char *target);
