/* A column whose value tells the rows that the other side lacks from those that it has. */
#pragma once

#include "service/setup/sampling/table_sample.h"

typedef struct {
    const DbColumn *column;    /* NULL if there is none */
    const char *keeps;         /* the SQL for the rows that it does not mark; the findings own it */
    guint absent;              /* marked rows that the other side lacks */
    guint present;             /* and that it has all the same */
    const GPtrArray *unmarked; /* the other rows that it lacks */
    bool is_named;             /* its name says that it marks deletes */
    bool is_certain;           /* enough rows show it */
} DeleteMark;

/* At the target, it looks only for what `deleted_column` takes, and only among the spare columns. */
DeleteMark delete_mark_find(const TableSample *sample, Side side, const GPtrArray *absent, const GPtrArray *present);

/*
 * A mark at the source for rows that `first` leaves unexplained. Lost rows may be alike by chance, so its name must say
 * that it marks deleted or test rows, and the target must have none of them.
 */
DeleteMark delete_mark_find_second(const TableSample *sample, const DeleteMark *first, const GPtrArray *present);

/* A column's name for SQL in the config, without quotes where that is safe. The findings own it. */
const char *sample_sql_name(const TableSample *sample, const DbColumn *column);
