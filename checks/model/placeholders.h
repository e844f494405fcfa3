/* {name}, {date}, {date:FORMAT}, {start}, {end}, {source}, {table} and {column} in the SQL that users write. */
#pragma once

#include "checks/model/partition.h"

typedef struct {
    const char *name;
    const char *source;         /* the connection's name */
    const char *table;          /* as the database spells it */
    const char *column;         /* quoted; NULL outside a column rule */
    const Partition *partition; /* NULL: a date placeholder is an error */
    GTimeZone *business_zone;
    GTimeZone *connection_zone; /* {start} and {end} are written on this clock */
    bool with_offset;           /* and with its offset from UTC, unless they have a format */
} Placeholders;

/*
 * Any other lower-case word in braces is an error, unless it stands in a string and is not close to a placeholder:
 * that, like all other braces, is SQL ('{a,b}', '{"k": 1}').
 */
char *placeholders_expand(const char *text, const Placeholders *values, GError **error);

/* Whether it has {end}, and neither {start} nor {date}. In both, `sql` may be NULL. */
bool placeholders_name_only_the_end(const char *sql);
bool placeholders_name_a_date(const char *sql);
