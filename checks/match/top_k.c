#include "checks/match/top_k.h"

TopK top_k_new(guint limit, GCompareFunc compare, GDestroyNotify free_item)
{
    return (TopK){.items = g_ptr_array_new_with_free_func(free_item), .limit = limit, .compare = compare};
}

void top_k_clear(TopK *top)
{
    g_clear_pointer(&top->items, g_ptr_array_unref);
}

bool top_k_wants(const TopK *top, gconstpointer item)
{
    return top->limit > 0 && (!top->trimmed || top->compare(item, top->items->pdata[top->limit - 1]) < 0);
}

static int compare_items(gconstpointer a, gconstpointer b, gpointer top)
{
    return ((const TopK *)top)->compare(*(const gconstpointer *)a, *(const gconstpointer *)b);
}

void top_k_finish(TopK *top)
{
    g_ptr_array_sort_with_data(top->items, compare_items, top);
    if (top->items->len > top->limit) {
        g_ptr_array_remove_range(top->items, top->limit, top->items->len - top->limit);
        top->trimmed = true;
    }
}

void top_k_add(TopK *top, gpointer item)
{
    g_ptr_array_add(top->items, item);
    if (top->items->len / 2 > top->limit)
        top_k_finish(top);
}

void top_k_absorb(TopK *top, TopK *other)
{
    top->trimmed = top->trimmed || other->trimmed;
    while (other->items->len > 0)
        g_ptr_array_add(top->items, g_ptr_array_steal_index_fast(other->items, other->items->len - 1));
    top_k_finish(top);
}
