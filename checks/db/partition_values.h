/* What a cluster's catalog lists as a table's partitions. It is known without reading a row. */
#pragma once

#include "checks/db/db.h"

/*
 * From the name of each partition column to the set of its values as text, which is empty if there is no partition.
 * A listed partition may have no rows. There are no columns if the table or the dialect has no partitions to list.
 */
GHashTable *db_partition_values(Db *db, const DbTable *table, GError **error);

/* For a dialect: the set of that column, which is added if it is new. The set owns its strings. */
GHashTable *partition_values_of(GHashTable *columns, const char *column);
