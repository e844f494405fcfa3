#include "service/reports/terminal/object_list.h"

#include "common/grid.h"
#include "service/reports/formatting.h"

enum { NAME_WIDTH = 48, SAME_REASON_LINES = 3, LINES_OF_A_KIND = 25 };

static const char *const words[OBJECT_STATUSES] = {[OBJECT_MATCH] = "match",
                                                   [OBJECT_MISSING] = "missing",
                                                   [OBJECT_DIFFER] = "differ",
                                                   [OBJECT_NOT_COMPARED] = "not compared"};

static void add_name(Grid *grid, const char *name, const char *otherwise)
{
    g_autofree char *clipped = name ? terminal_clip(name, NAME_WIDTH) : NULL;
    grid_add_text(grid, STYLE_PLAIN, name ? clipped : otherwise);
}

static void add_line(Grid *grid, const ObjectResult *object)
{
    const Style style = object->status == OBJECT_MATCH          ? STYLE_GOOD
                        : object->status == OBJECT_NOT_COMPARED ? STYLE_NOTICE
                                                                : STYLE_WARNING;
    grid_add_text(grid, style, words[object->status]);
    grid_add_text(grid, STYLE_PLAIN, object_kind_name(object->kind));
    add_name(grid, object->table, NULL);
    add_name(grid, object->name, "*");
    grid_add_text(grid, STYLE_PLAIN, object->message);
}

/* Whether many objects of its kind, this one too, have gone uncompared for one reason. */
static bool repeats_reason(GHashTable *counts, const ObjectResult *object)
{
    if (object->status != OBJECT_NOT_COMPARED)
        return false;
    char *key = g_strconcat(object_kind_name(object->kind), object->message, NULL);
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count > SAME_REASON_LINES;
}

static void print_fixes(const GPtrArray *objects, bool everything)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < objects->len; i++) {
        const ObjectResult *object = objects->pdata[i];
        if (!object->fix || g_hash_table_contains(printed, object->fix))
            continue;
        if (g_hash_table_size(printed) == 0)
            terminal_print(stdout, STYLE_BOLD, "\nTo fix the sequences, run at the target:\n");
        g_hash_table_add(printed, object->fix);
        if (everything || g_hash_table_size(printed) <= LINES_OF_A_KIND)
            terminal_print(stdout, STYLE_PLAIN, "  %s\n", object->fix);
    }
    if (!everything && g_hash_table_size(printed) > LINES_OF_A_KIND)
        terminal_print(stdout, STYLE_BOLD, "  … and %u more to run, which --verbose shows\n",
                       g_hash_table_size(printed) - LINES_OF_A_KIND);
}

/* `found` counts each kind's objects by status. */
static void print_unlisted(guint found[OBJECT_KINDS][OBJECT_STATUSES])
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        for (ObjectStatus status = OBJECT_MISSING; status <= OBJECT_DIFFER; status++)
            if (found[kind][status] > LINES_OF_A_KIND)
                append_item(counts, ", ", "%u %s (%s)", found[kind][status] - LINES_OF_A_KIND, words[status],
                            object_kind_name(kind));
    if (counts->len)
        terminal_print(stdout, STYLE_WARNING, "… and more, which --verbose shows: %s\n", counts->str);
}

void object_list_print(const GPtrArray *objects, bool everything)
{
    if (objects->len == (everything ? 0 : object_results_count(objects, OBJECT_MATCH)))
        return;
    g_autoptr(Grid) grid = grid_new("RESULT", "OBJECT", "TABLE", "NAME", "REMARK", NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint repeats = 0;
    guint found[OBJECT_KINDS][OBJECT_STATUSES] = {0};
    for (guint i = 0; i < objects->len; i++) {
        const ObjectResult *object = objects->pdata[i];
        if (everything) {
            add_line(grid, object);
        } else if (repeats_reason(counts, object)) {
            repeats++;
        } else if (object->status != OBJECT_MATCH) {
            found[object->kind][object->status]++;
            if (object->status == OBJECT_NOT_COMPARED || found[object->kind][object->status] <= LINES_OF_A_KIND)
                add_line(grid, object);
        }
    }
    putchar('\n');
    grid_print(grid, stdout, 0);
    print_unlisted(found);
    if (repeats)
        terminal_print(stdout, STYLE_DIM, "… and %u more not compared for the same reasons, which --verbose shows\n",
                       repeats);
    print_fixes(objects, everything);
}

char *object_list_totals(const GPtrArray *objects)
{
    static const ObjectStatus order[] = {OBJECT_MISSING, OBJECT_DIFFER, OBJECT_NOT_COMPARED, OBJECT_MATCH};
    g_autoptr(GString) counts = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (object_results_count(objects, order[i]) > 0)
            append_item(counts, ", ", "%u %s", object_results_count(objects, order[i]), words[order[i]]);
    return g_strconcat("objects: ", counts->len ? counts->str : "none", NULL);
}
