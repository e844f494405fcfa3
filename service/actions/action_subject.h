/* What an action is about: a table and its partitions, or a pattern of alerts. */
#pragma once

#include "service/actions/action.h"
#include "service/config/tables.h"

/* A month of hours fits. */
enum { MAX_REMOTE_PARTITIONS = 1000 };

typedef struct {
    TableSet *tables;
    const TableConfig *table;
    GArray *partitions;   /* Partition; one or more */
    TableConfig stand_in; /* `table` points here if its entry is broken */
} ActionSubject;

typedef enum {
    FIND_IN_CONFIG,   /* a glob's table is taken to exist */
    FIND_AT_SOURCE,   /* an id that no entry names is looked for at the globs' sources */
    FIND_EVEN_BROKEN, /* as FIND_IN_CONFIG, and a broken entry gives a table with no more than its id and grain */
} TableSearch;

/* `action` is its name, for the message. */
MUST_CHECK bool action_require_date(ActionCall *call, const char *action, GError **error);

/* The call's table, and its partitions in `date`, which is yesterday unless given. */
ActionSubject *action_subject_find(ActionCall *call, TableSearch search, GError **error);
void action_subject_free(ActionSubject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ActionSubject, action_subject_free)

/* As table_set_find(), and says whose fault a failure is. */
const TableConfig *action_find_table(ActionCall *call, TableSet *tables, const char *id, GError **error);

/* Refuses a name that is no glob, and no table, connection or channel of the config. */
MUST_CHECK bool action_check_pattern(ActionCall *call, const char *name, GError **error);

/* The label of a `date` that is no range, for the caller to free; `*label` is NULL if none was given. */
MUST_CHECK bool action_read_label(ActionCall *call, const char *action, char **label, GError **error);
