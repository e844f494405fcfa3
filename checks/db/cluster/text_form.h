/* The SQL for text forms that Trino, Spark and Hive have in common. */
#pragma once

#include "checks/db/dialect.h"

/* The scale of the decimal that a float is cast to: enough for 17 significant digits of a value as small as 1e-6. */
enum { FLOAT_PLACES = 23 };

typedef struct {
    char *(*scalar_text_form)(const DbType *type, const char *expression, SqlTextForm form);
    char *(*field)(const char *expression, const char *name, guint position); /* of a struct */
    const char *map_entry[2]; /* the names of an entry's key and value */
    const char *array;        /* an array of the expressions in $ */
    const char *json;         /* the JSON text of an array of texts */
} NestedSyntax;

/* Lossless text for an array, map or struct; NULL if one of its members has none. */
char *nested_text_form(const NestedSyntax *syntax, const DbType *type, const char *expression);

/*
 * TEXT_FORM_NUMBER of a float. Both patterns are for sql_fill(): `java_pattern` gives a float's text as Java prints it,
 * and `decimal_pattern` gives TEXT_FORM_NUMBER of a decimal that has a fraction.
 */
char *float_text_form(const DbType *type, const char *expression, const char *java_pattern,
                      const char *decimal_pattern);

/* A finite float as 1.0E-7. */
void append_java_scientific(GString *out, double real, bool single);

/* ChecksumSql.append_float */
void append_java_float(GString *out, double real, bool single, SqlTextForm form);

/* ChecksumSql.concat */
char *concat_in_groups(const GPtrArray *texts);

/* ChecksumSql.wide: the narrowest decimal that holds the number, without arithmetic that might round it. */
#define WIDEN_TO_DECIMAL "coalesce($, CAST(NULL AS decimal(1,0)))"
