#include "checks/match/top_k.h"

Best best_new(guint limit, GCompareFunc compare, GDestroyNotify free_item)
{
    return (Best){g_ptr_array_new_with_free_func(free_item), limit, compare, false};
}

void best_clear(Best *best)
{
    g_clear_pointer(&best->items, g_ptr_array_unref);
}

bool best_wants(const Best *best, gconstpointer item)
{
    return best->limit > 0 && (!best->trimmed || best->compare(item, best->items->pdata[best->limit - 1]) < 0);
}

static int compare_items(gconstpointer a, gconstpointer b, gpointer best)
{
    return ((const Best *)best)->compare(*(const gconstpointer *)a, *(const gconstpointer *)b);
}

void best_finish(Best *best)
{
    g_ptr_array_sort_with_data(best->items, compare_items, best);
    if (best->items->len > best->limit) {
        g_ptr_array_remove_range(best->items, best->limit, best->items->len - best->limit);
        best->trimmed = true;
    }
}

void best_add(Best *best, gpointer item)
{
    g_ptr_array_add(best->items, item);
    if (best->items->len / 2 > best->limit)
        best_finish(best);
}

void best_absorb(Best *best, Best *other)
{
    best->trimmed = best->trimmed || other->trimmed;
    while (other->items->len > 0)
        g_ptr_array_add(best->items, g_ptr_array_steal_index_fast(other->items, other->items->len - 1));
    best_finish(best);
}
