#include "service/actions/gate_selection.h"

#include "common/names.h"
#include "service/history/known_tables.h"

#include <string.h>

typedef struct {
    const Config *config;
    DateRange range;
    guint max_gates;
    guint gates; /* chosen so far */
    ActionFailure failure;
    GateSelection *selection;
    GHashTable *chosen; /* ids */
    GPtrArray *known;   /* ids, sorted; NULL until a glob needs them */
    GHashTable *listed; /* from known_globs_read(), and read with `known` */
} Selector;

static void choice_free(void *data)
{
    GateChoice *choice = data;
    g_clear_pointer(&choice->partitions, g_array_unref);
    g_free(choice->name);
    g_free(choice->reason);
    g_free(choice);
}

static bool is_over_limit(const Selector *selector)
{
    return selector->max_gates && selector->gates > selector->max_gates;
}

/* Takes what `choice` points to. */
static void add_choice(Selector *selector, const char *id, GateChoice choice)
{
    GateChoice *copy = g_memdup2(&choice, sizeof choice);
    if (!g_hash_table_add(selector->chosen, g_strdup(id))) {
        choice_free(copy);
        return;
    }
    g_ptr_array_add(selector->selection->choices, copy);
    selector->gates += choice.partitions ? choice.partitions->len : 1;
}

static void add_broken(Selector *selector, const char *id, const BrokenEntry *broken)
{
    add_choice(
        selector, id,
        (GateChoice){.name = g_strdup(id), .reason = g_strconcat("its entry has a mistake: ", broken->message, NULL)});
}

/* False if it has no partition in the range. */
static bool add_table(Selector *selector, const TableConfig *table)
{
    if (g_hash_table_contains(selector->chosen, table->spec.id))
        return true;
    g_autoptr(GArray) partitions = dates_partitions(selector->range, &table->spec);
    if (partitions->len == 0)
        return false;
    add_choice(selector, table->spec.id, (GateChoice){.table = table, .partitions = g_steal_pointer(&partitions)});
    return true;
}

static bool select_id(Selector *selector, const char *id, bool alone, GError **error)
{
    TableSet *tables = selector->selection->tables;
    g_autoptr(GError) failure = NULL;
    const TableConfig *table = table_set_find(tables, selector->config, id, &failure);
    if (table && add_table(selector, table))
        return true;
    if (table) {
        dates_refuse(selector->range, &table->spec, error);
        return BLAME_REQUEST(selector);
    }
    const BrokenEntry *broken = table_set_broken_entry(tables, id);
    broken = broken ? broken : broken_entry_nameless(selector->config);
    if (alone || !broken) {
        selector->failure = broken ? ACTION_UNAVAILABLE : ACTION_UNKNOWN_TABLE;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    add_broken(selector, id, broken);
    return true;
}

static GPtrArray *list_known_ids(const Selector *selector, Store *store, Signals *signals, GError **error)
{
    const TableSet *tables = selector->selection->tables;
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tables->tables->len; i++)
        g_ptr_array_add(ids, g_strdup(((const TableConfig *)tables->tables->pdata[i])->spec.id));
    g_autoptr(Rows) watched = known_tables_list(store, selector->range, error);
    if (!watched)
        return NULL;
    for (size_t i = 0; i < watched->count; i++)
        g_ptr_array_add(ids, g_strdup(rows_text(watched, i, 0)));
    const bool reads_signals = signals && table_entries_have_glob(selector->config);
    g_autoptr(GArray) open = reads_signals ? signals_list_open(signals, error) : NULL;
    if (reads_signals && !open)
        return NULL;
    for (guint i = 0; open && i < open->len; i++)
        g_ptr_array_add(ids, g_utf8_make_valid(g_array_index(open, Signalled, i).table, -1));
    g_ptr_array_sort(ids, name_compare_indirect);
    return g_steal_pointer(&ids);
}

static bool read_known(Selector *selector, Store *store, Signals *signals, GError **error)
{
    selector->listed = known_globs_read(store, error);
    selector->known = selector->listed ? list_known_ids(selector, store, signals, error) : NULL;
    return selector->known != NULL;
}

/* A table that has left the config is passed over, unless an entry that has lost its name may be meant for it. */
static bool add_known(Selector *selector, const char *id)
{
    const Config *config = selector->config;
    TableSet *tables = selector->selection->tables;
    const BrokenEntry *broken = table_set_broken_entry(tables, id);
    const TableConfig *table = table_set_get(tables, id);
    if (!table && !broken && table_glob_may_give(config, id))
        table = table_set_find_recorded(tables, id);
    if (table)
        return add_table(selector, table);
    broken = broken ? broken : broken_entry_nameless(config);
    if (broken)
        add_broken(selector, id, broken);
    return broken != NULL;
}

/* The pattern of the entry's ids, if it is a glob and one of them could match `glob`. Else NULL. */
static char *overlapping_ids(const TableConfig *entry, const char *glob)
{
    g_autofree char *ids = table_entry_is_glob(entry) ? table_entry_id(entry, entry->spec.name) : NULL;
    return ids && table_globs_may_overlap(glob, ids) ? g_steal_pointer(&ids) : NULL;
}

static void add_awaited(Selector *selector, const char *glob, const char *reason)
{
    add_choice(selector, glob, (GateChoice){.name = g_strdup(glob), .reason = g_strdup(reason), .may_come = true});
}

/* Nothing shows which tables the config's glob has until it has been listed. True if there is such a glob. */
static bool add_unlisted(Selector *selector, const char *glob)
{
    const Config *config = selector->config;
    bool added = false;
    for (guint i = 0; i < config->entries->len; i++) {
        g_autofree char *ids = overlapping_ids(config->entries->pdata[i], glob);
        g_autofree char *identity = ids ? table_glob_identity(config, config->entries->pdata[i]) : NULL;
        if (!identity || g_hash_table_contains(selector->listed, identity))
            continue;
        add_awaited(selector, ids, "no tick or run has listed its tables yet");
        added = true;
    }
    return added;
}

static bool select_unmatched(Selector *selector, const char *glob, GError **error)
{
    const Config *config = selector->config;
    for (guint i = 0; i < config->entries->len; i++) {
        g_autofree char *ids = overlapping_ids(config->entries->pdata[i], glob);
        if (!ids)
            continue;
        add_awaited(selector, glob, "no table that it matches has been signalled or checked yet");
        return true;
    }
    selector->failure = ACTION_UNKNOWN_TABLE;
    return FAIL(error, ERROR_USAGE, "no table of %s matches %s%s", config->path, glob,
                selector->range.last.grain == GRAIN_HOUR ? " and has hourly partitions" : "");
}

static bool select_glob(Selector *selector, const char *glob, GError **error)
{
    bool matched = false;
    for (guint i = 0; i < selector->known->len && !is_over_limit(selector); i++)
        if (name_matches(glob, selector->known->pdata[i]))
            matched = add_known(selector, selector->known->pdata[i]) || matched;
    for (guint i = 0; i < selector->config->broken->len; i++) {
        const BrokenEntry *broken = selector->config->broken->pdata[i];
        if (broken_entry_may_match(broken, glob)) {
            add_broken(selector, broken->subject, broken);
            matched = true;
        }
    }
    return add_unlisted(selector, glob) || matched || select_unmatched(selector, glob, error);
}

static bool select_all(Selector *selector, Store *store, Signals *signals, char *const *patterns, GError **error)
{
    const TableSet *tables = selector->selection->tables;
    for (char *const *pattern = patterns; *pattern; pattern++) {
        if (!g_utf8_validate(*pattern, -1, NULL))
            return BAD_REQUEST(selector, error, "the table's name is not UTF-8");
        const bool is_glob = name_is_glob(*pattern) && !table_set_get(tables, *pattern);
        if (is_glob && !selector->known && !read_known(selector, store, signals, error))
            return false;
        if (!(is_glob ? select_glob(selector, *pattern, error) : select_id(selector, *pattern, !patterns[1], error)))
            return false;
        if (is_over_limit(selector))
            return BAD_REQUEST(selector, error, "its tables and dates make more than the limit of %u partitions",
                               selector->max_gates);
    }
    return true;
}

GateSelection *gate_selection_new(const GateSources *sources, const GateQuestion *question, ActionFailure *failure,
                                  GError **error)
{
    const Config *config = sources->config;
    TableSet *named = table_set_new_of(config, question->patterns);
    g_autoptr(GateSelection) selection = g_new(GateSelection, 1);
    *selection = (GateSelection){.tables = named ? named : table_set_new(config),
                                 .choices = g_ptr_array_new_with_free_func(choice_free)};
    g_autoptr(GHashTable) chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Selector selector = {.config = config,
                         .range = question->range,
                         .max_gates = question->max_gates,
                         .failure = ACTION_UNAVAILABLE,
                         .selection = selection,
                         .chosen = chosen};
    const bool selected = select_all(&selector, sources->store, sources->signals, question->patterns, error);
    if (failure)
        *failure = selector.failure;
    g_clear_pointer(&selector.known, g_ptr_array_unref);
    g_clear_pointer(&selector.listed, g_hash_table_unref);
    return selected ? g_steal_pointer(&selection) : NULL;
}

void gate_selection_free(GateSelection *selection)
{
    g_ptr_array_unref(selection->choices);
    table_set_free(selection->tables);
    g_free(selection);
}

Status gate_choice_status(const GateChoice *choice)
{
    return choice->may_come ? STATUS_WAITING : STATUS_ERROR;
}
