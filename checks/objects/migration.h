/* What the steps of object_diff() share: both catalogs, how their tables pair, and the results so far. */
#pragma once

#include "checks/db/object_catalog.h"
#include "checks/objects/object_diff.h"

typedef struct {
    const ObjectRequest *request;
    const ObjectCatalog *catalog[SIDES];
    GHashTable *pair_of;     /* from the source's DbObjectOwner to its TablePair, if the target has it too */
    GHashTable *table_names; /* of those, for DefinitionContext */
    GPtrArray *results;      /* ObjectResult */
    GPtrArray *notes;
} Migration;

void migration_init(Migration *migration);
void migration_clear(Migration *migration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Migration, migration_clear)

DbPool *migration_pool(const ObjectRequest *request, Side side);
bool migration_has_one_engine(const Migration *migration);

/* NULL if that side has no such table, or its catalog does not list it. */
const DbObjectOwner *migration_owner(const Migration *migration, const TablePair *pair, Side side);

/* The DbObject of one kind that a side's table has, borrowed. */
GPtrArray *migration_objects(const Migration *migration, const TablePair *pair, Side side, ObjectKind kind);

/* Why a side may have more of a kind than it lists; or NULL. Without a `pair`, of those that belong to no table. */
char *migration_hidden(const Migration *migration, const TablePair *pair, Side side, ObjectKind kind);

/* The name, without a schema, that the settings give the copy of a table or view. */
char *migration_copy_name(const Migration *migration, const char *name);

/* Its name in the results. */
char *migration_label(const Migration *migration, Side side, const DbObject *object);

/* Adds the result for a source's object. `pair` is NULL if it belongs to no table. */
ObjectResult *migration_add(const Migration *migration, const TablePair *pair, const DbObject *object,
                            ObjectStatus status, const char *message);

/* The result for one that the target does not list: missing, unless the target could be hiding it. */
void migration_add_unfound(const Migration *migration, const TablePair *pair, const DbObject *object,
                           const char *absence);

/* "at the source, " and the reason. */
char *reason_at(Side side, const char *reason);
