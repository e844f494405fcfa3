/* One table, shard or query of one side: where its rows are, and which of them a check is about. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/request.h"

/* How one of the plan's columns is read here. */
typedef struct {
    char *expression;
    DbColumn *column;
    bool derived; /* an expression, not a stored column */
} Input;

/* One of the conditions that select the partition: `expression` `sign` `value`, such as dt >= 2026-12-24. */
typedef struct {
    const DbColumn *column;
    char *expression;
    const char *sign;
    Value value;
    bool names_partition; /* every row of the partition has this value */
    bool calls_function;  /* of time_functions.h. Such bounds come in pairs: >= and < */
} Bound;

/* Adds it to a list of conditions. */
void bound_append(const Bound *bound, Sql *conditions);

typedef struct {
    DbPool *pool;
    const Dialect *dialect;
    GTimeZone *zone;
    char *label; /* connection.table */
    DbTable *table;
    bool is_query;
    bool is_target;
    char *with; /* a query's WITH clause, where that must begin the statement; else empty */
    char *from;
    int32_t utc_offset; /* of the sessions that read it */
    const char *caveat;
    bool buffers_rows;
    bool has_masked_columns;
    bool through_odbc;
    ProbeReport probe; /* through ODBC, once the plan has inputs; else every kind is untried */

    GArray *bounds; /* Bound */
    GStringChunk *bound_texts;
    char *where;                 /* the user's filter, or NULL */
    const DbColumn *delete_flag; /* the deleted_column, or NULL */
    char *is_deleted;            /* the condition that it marks a row, or NULL */
    char *sample;                /* the condition that picks the sample, or NULL */
    GPtrArray *inputs;           /* Input, for the plan's columns that this side has */
} Relation;

/* A side's relations: several for shards, and none for a target table that does not exist. */
GPtrArray *relations_open(const CheckRequest *request, Side side, GError **error);

/* One relation: a query on the target's connection. */
GPtrArray *relations_of_query(const CheckRequest *request, const char *query, GError **error);

/* The same relations with no inputs and no sample. They borrow all else. */
GPtrArray *relations_borrow(const GPtrArray *relations);

/* The [schema.]name that the settings give a side's table. */
char *relation_table_name(const TableSpec *spec, Side side);

/* Says that there is no such table, and which might be meant. */
char *relation_absence(DbPool *pool, const char *qualified);

/* Finds a column as names_find() does, and at the target also under a rewritten name. `*column` is NULL if there is
 * none. */
MUST_CHECK bool relation_find_column(const Relation *relation, const char *name, const DbColumn **column,
                                     GError **error);

/* The same, but its absence is an error that names `setting` and the nearest column. */
const DbColumn *relation_need_column(const Relation *relation, const char *name, const char *setting, GError **error);

/* `column` is what {column} stands for, or NULL. */
char *relation_expand(const Relation *relation, const CheckRequest *request, const char *text, const char *column,
                      GError **error);

/* The `utc_offset` that it has with a query or a condition of the user's; 0 if its sessions cannot be in `zone`. */
int32_t relation_offset_for_own_sql(const Relation *relation, GTimeZone *zone, int64_t when);

/* Add an input: a stored column, or an expression whose type the server is asked for. */
void relation_add_column(Relation *relation, const DbColumn *column);
MUST_CHECK bool relation_add_expression(Relation *relation, const char *name, const char *expression, GError **error);

static inline const Input *relation_input(const Relation *relation, size_t column)
{
    return relation->inputs->pdata[column];
}

static inline bool relation_is_filtered(const Relation *relation)
{
    return relation->bounds->len > 0 || relation->where != NULL;
}

/* Adds the partition's bounds and the user's filter to a list of conditions. */
void relation_append_scope(const Relation *relation, Sql *conditions);

/* Adds those, and that the row is not marked as deleted. */
void relation_append_filter(const Relation *relation, Sql *conditions);

/* The filter and the sample, to which a caller may add. */
Sql *relation_conditions(const Relation *relation);

/* SELECT `list` FROM … WHERE `conditions`. */
Sql *relation_select(const Relation *relation, const char *list, const Sql *conditions);

/* What to select so that a value of `type` arrives whole. */
char *relation_read_expression(const Relation *relation, const DbType *type, const char *expression);
