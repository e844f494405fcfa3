/* What the checksums of Trino, Spark and Hive have in common. */
#pragma once

#include "checks/db/dialect.h"

/* Of the decimal that a float passes through: 17 digits from 1e-6 on. */
enum { FLOAT_PLACES = 23 };

typedef struct {
    char *(*spell_scalar)(const DbType *type, const char *expression, Spelling spelling);
    char *(*field)(const char *expression, const char *name, guint position); /* of a struct */
    const char *map_entry[2]; /* the names of an entry's key and value */
    const char *array;        /* an array of the expressions in $ */
    const char *json;         /* the JSON text of an array of texts */
} NestedSyntax;

/* Lossless text for an array, map or struct; NULL if one of its members has none. */
char *spell_nested(const NestedSyntax *syntax, const DbType *type, const char *expression);

/*
 * SPELL_NUMBER of a float. `java_text` is a pattern for Java's spelling of it, and `plain_text` one for a decimal
 * with a fraction as SPELL_NUMBER.
 */
char *spell_float(const DbType *type, const char *expression, const char *java_text, const char *plain_text);

/* ChecksumSql.concat */
char *concat_in_groups(const GPtrArray *texts);

/* ChecksumSql.wide: the narrowest decimal that holds the number, without arithmetic that might round it. */
#define WIDEN_TO_DECIMAL "coalesce($, CAST(NULL AS decimal(1,0)))"
