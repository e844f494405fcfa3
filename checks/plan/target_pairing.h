/* Which table of the target a source table pairs with, given the other tables of the same command. */
#pragma once

#include "checks/db/pool.h"
#include "checks/model/spec.h"

/*
 * The [schema.]name to look for in the target. A schema that only a glob gave makes way for the target's own where the
 * target cannot be meant to have it: it is the source's schema itself, or the target is no PostgreSQL copy of a
 * PostgreSQL source and has no table there. A schema or name that was normalised or cut is as the target has it.
 */
char *pairing_target_name(const TableSpec *spec, GError **error);

/* The same, but fails with ERROR_USAGE if the table has a `conflict`, or shares that target by loose matching. */
char *pairing_claim_target(const TableSpec *spec, bool reads_source, GError **error);

/* Whether both sides are the same table, with no query or filter to tell them apart. False if a server cannot say. */
bool pairing_reads_one_table_twice(const TableSpec *spec);

#define PAIRED_WITH_ITSELF "both sides are the same table, so a match proves nothing"

/*
 * Tells each TableSpec from index `first` on which of `specs` it could share a target with. The earlier ones are not
 * changed, since they may be in use. The result owns those lists. Connects to nothing.
 */
GHashTable *pairing_link_namesakes(const GPtrArray *specs, guint first);
