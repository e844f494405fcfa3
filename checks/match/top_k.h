/* Keeps the first few of many items, by an order that does not depend on when each came. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *items;
    guint limit;
    GCompareFunc compare; /* of two items */
    bool trimmed;
} TopK;

TopK top_k_new(guint limit, GCompareFunc compare, GDestroyNotify free_item);
void top_k_clear(TopK *top);

/* False if the item could not be among the first, and so need not be built. */
bool top_k_wants(const TopK *top, gconstpointer item);

/* Takes over the item. */
void top_k_add(TopK *top, gpointer item);
void top_k_absorb(TopK *top, TopK *other);

/* Leaves the first `limit` items, in order. */
void top_k_finish(TopK *top);
