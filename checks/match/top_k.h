/* Keeps the first few of many items, by an order that does not depend on when each came. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *items;
    guint limit;
    GCompareFunc compare; /* of two items */
    bool trimmed;
} Best;

Best best_new(guint limit, GCompareFunc compare, GDestroyNotify free_item);
void best_clear(Best *best);

/* False if the item could not be among the first, and so need not be built. */
bool best_wants(const Best *best, gconstpointer item);

/* Takes over the item. */
void best_add(Best *best, gpointer item);
void best_absorb(Best *best, Best *other);

/* Leaves the first `limit` items, in order. */
void best_finish(Best *best);
