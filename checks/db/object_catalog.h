/* What a database holds besides rows, in the same terms for every engine, and what of it the account cannot see. */
#pragma once

#include "checks/db/db.h"
#include "checks/db/sql_lexer.h"
#include "checks/model/object_result.h"

/* Catalog queries give these as numbers. */
typedef enum {
    STATE_WORKING = 0,
    STATE_UNVERIFIED = 1, /* a constraint that is NOT VALID, an invalid index, a materialized view with no data */
    STATE_DISABLED = 2,   /* also a sequence that a column owns, but has not as its default */
} DbObjectState;

/* Why an object would fail when it is used, whatever its definition. */
typedef enum {
    FAULT_NONE,
    FAULT_DEFINER_UNKNOWN, /* the account cannot see whether its definer exists */
    FAULT_DEFINER_LOST,
    FAULT_INVALID_VIEW,
} DbObjectFault;

/* The texts of an object. Each is NULL where it does not apply. */
typedef enum {
    OBJECT_SCHEMA,
    OBJECT_TABLE,     /* NULL for a view, a routine, and a sequence in itself */
    OBJECT_PARTITION, /* of its table, if only that partition has it */
    OBJECT_NAME,

    /*
     * SQL. A key has one only if it is partial, or on an expression or a prefix. A numbered column has one only if its
     * values are not its sequence's own.
     */
    OBJECT_DEFINITION,
    OBJECT_SIGNATURE, /* what tells overloaded routines apart */
    OBJECT_OPTIONS,   /* what only the same engine can be expected to keep, such as DEFERRABLE */
    OBJECT_DEFINER,   /* the account that it runs as, where that need not exist */

    /* A foreign key's parent; the sequence that numbers a column, unless that is a counter of the table's own. */
    OBJECT_PARENT_SCHEMA,
    OBJECT_PARENT,
    OBJECT_ON_UPDATE, /* NO ACTION, RESTRICT, CASCADE, SET NULL or SET DEFAULT */
    OBJECT_ON_DELETE,
    OBJECT_TEXTS,

    /* For object_catalog_load() only. */
    OBJECT_ID, /* if its name does not tell it apart */
    OBJECT_COLUMN,
    OBJECT_PARENT_COLUMN,
    OBJECT_STATE,
    OBJECT_SERVES_TRIGGERS,
    OBJECT_END,
} DbObjectField;

typedef struct {
    ObjectKind kind;
    char *text[OBJECT_TEXTS];
    GPtrArray *columns; /* names; those that only its definition has may be left out */
    GPtrArray *parent_columns;
    DbObjectState state;
    DbObjectFault fault;
    bool serves_triggers; /* a routine that other engines would write as a trigger's body */
    char *hidden;         /* why its definition or its actions are not known */
} DbObject;

/* A table or a view. */
typedef struct {
    char *schema;
    char *name;
    GPtrArray *objects;         /* DbObject, borrowed */
    char *hidden[OBJECT_KINDS]; /* why it may have more of a kind */
} DbObjectOwner;

typedef struct {
    const Dialect *dialect;
    SqlSyntax syntax;
    char *version;          /* as far as it bears on how the server prints a definition; or NULL */
    GPtrArray *own_schemas; /* those in which a name without one is looked for, in order */
    GPtrArray *objects;     /* DbObject: all of them */
    GHashTable *by_id;
    GHashTable *owners;
    char *hidden[OBJECT_KINDS];  /* why there may be more of a kind, anywhere */
    bool unproven[OBJECT_KINDS]; /* it gave a list, but nothing shows whether the account sees all */
} ObjectCatalog;

/* The numbers are decimal text, or NULL if they are not known or there is no such limit. */
typedef struct {
    char *stored; /* the next value; without `is_next`, the last one that was given out */
    bool is_next;
    char *increment;
    char *minimum;
    char *maximum;
    bool cycles;
    char *cached;   /* how many values before the stored one the server may hold in memory, and still give out */
    bool is_unused; /* so it holds none yet */
} SequenceState;

/* Where a sequence is to go on from. Its value is NULL if it must not be shown. */
typedef struct {
    const char *last_value;
    const char *next_value; /* leaves room for SequenceState.cached */
    bool by_columns;        /* `last_value` is its column's, so a statement may look that up for itself */
    bool descends;
} SequenceRestart;

struct ObjectReader {
    /* Covers at least these DbTable, and the views, routines and sequences of their schemas. */
    bool (*read)(Db *db, const GPtrArray *tables, ObjectCatalog *catalog, GError **error);

    /* Takes a sequence, or a column that is numbered. NULL if numbers always go on from the column's highest. */
    bool (*read_sequence)(Db *db, const DbObject *sequence, SequenceState *state, GError **error);

    /* A statement; NULL if it would need a value that must not be shown. */
    char *(*restart_sequence)(const ObjectCatalog *catalog, const DbObject *sequence, const SequenceRestart *restart);
};

/* A query that the server refuses hides a kind. Any other failure is an error. */
ObjectCatalog *object_catalog_read(Db *db, const GPtrArray *tables, GError **error);
void object_catalog_free(ObjectCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObjectCatalog, object_catalog_free)

/* A NULL `schema` stands for the connection's own. NULL if there is none. */
DbObjectOwner *object_catalog_owner(const ObjectCatalog *catalog, const char *schema, const char *name);
bool object_catalog_is_own_schema(const ObjectCatalog *catalog, const char *schema);

void sequence_state_clear(SequenceState *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SequenceState, sequence_state_clear)

/* The rest is for readers. Each function that adds returns what is there already, if anything is. */

DbObjectOwner *object_catalog_add_owner(ObjectCatalog *catalog, const char *schema, const char *name);
DbObject *object_catalog_add(ObjectCatalog *catalog, ObjectKind kind, const char *schema, const char *table,
                             const char *id);

/* Keeps the first reason. */
void object_catalog_hide(ObjectCatalog *catalog, ObjectKind kind, const char *reason);

/* Takes `failure`, which may be NULL. A refusal hides the kind; anything else is passed on. */
MUST_CHECK bool object_catalog_note_refusal(Db *db, ObjectCatalog *catalog, ObjectKind kind, GError *failure,
                                            GError **error);

/*
 * Adds the objects of a query, whose cells are the `fields` before OBJECT_END. The rows of one object, also those of
 * another query, add up: columns and options are appended, and the worst state is kept.
 */
MUST_CHECK bool object_catalog_load(Db *db, ObjectCatalog *catalog, ObjectKind kind, const char *select,
                                    const DbObjectField *fields, GError **error);

/* Adds an owner for each row of a query for schemas and names. */
MUST_CHECK bool object_catalog_load_owners(Db *db, ObjectCatalog *catalog, const char *select, GError **error);

/* The distinct schemas of these DbTable, borrowed; `own` stands for NULL, and for an empty list. It may be NULL. */
GPtrArray *tables_schemas(const GPtrArray *tables, const char *own);

/* Copies `text`, which may be NULL. */
void db_object_set(DbObject *object, DbObjectField field, const char *text);
