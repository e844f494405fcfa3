/* The outcome for one object of a migration that is not rows. It owns its strings, which are valid UTF-8. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OBJECT_SEQUENCE,
    OBJECT_PRIMARY_KEY,
    OBJECT_UNIQUE,
    OBJECT_FOREIGN_KEY,
    OBJECT_CHECK,
    OBJECT_VIEW,
    OBJECT_TRIGGER,
    OBJECT_ROUTINE,
    OBJECT_KINDS
} ObjectKind;

typedef enum { OBJECT_MATCH, OBJECT_MISSING, OBJECT_DIFFER, OBJECT_NOT_COMPARED, OBJECT_STATUSES } ObjectStatus;

typedef struct {
    ObjectKind kind;
    char *table; /* its table's id; NULL for an object of no table */
    char *name;  /* NULL if it stands for all objects of its kind, which could not be listed */
    ObjectStatus status;
    char *message; /* what is wrong, why it was not compared, or how far a match goes */
    char *fix;     /* a statement for the target; or NULL */
} ObjectResult;

GPtrArray *object_results_new(void);

/* Copies its arguments, and returns what `objects` now owns. */
ObjectResult *object_results_add(GPtrArray *objects, ObjectKind kind, const char *table, const char *name,
                                 ObjectStatus status, const char *message);

guint object_results_count(const GPtrArray *objects, ObjectStatus status);

/* As in JSON: primary_key, not_compared. */
const char *object_kind_name(ObjectKind kind);
const char *object_status_name(ObjectStatus status);
