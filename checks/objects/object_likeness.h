/* How far one object of the target stands for one of the source. */
#pragma once

#include "checks/objects/migration.h"

typedef struct {
    ObjectStatus status; /* OBJECT_MISSING, with no message, if it is another object altogether */
    char *message;
} ObjectLikeness;

/*
 * For any kind but a sequence; `pair` is NULL for views and routines. Views, triggers and routines must have been
 * found by name.
 */
ObjectLikeness object_likeness(const Migration *migration, const TablePair *pair, const DbObject *source,
                               const DbObject *target);

/* Says that the target lacks it. */
char *object_absence(const Migration *migration, const TablePair *pair, const DbObject *source);
