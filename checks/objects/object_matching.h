/* Gives each object of the source the best of the target's that could stand for it, and reports the outcome. */
#pragma once

#include "checks/objects/migration.h"
#include "common/name_pairing.h"

typedef struct ObjectMatching ObjectMatching;

/* `pair` is NULL for objects of no table. */
ObjectMatching *object_matching_new(const Migration *migration, const TablePair *pair);
void object_matching_free(ObjectMatching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObjectMatching, object_matching_free)

/* `fit` is how their names fit. Of candidates that are as good, the first that was offered wins. */
void object_matching_offer(ObjectMatching *matching, const DbObject *source, const DbObject *target, NameFit fit);

/* Adds a result for each of these DbObject. Call it once, after the last offer. */
void object_matching_report(ObjectMatching *matching, const GPtrArray *sources);

/* After that: the target's object for a source's, or NULL; and whether a target's stands for any. */
const DbObject *object_matching_copy(const ObjectMatching *matching, const DbObject *source);
bool object_matching_explains(const ObjectMatching *matching, const DbObject *target);
