#include "service/setup/init_affixes.h"

#include "checks/plan/catalog_entries.h"
#include "common/name_pairing.h"
#include "common/names.h"

#define SOURCE_PREFIX "^(t|tb|tbl|tab)_(?=.)"
#define DERIVED_TABLE "(^|[._])(dw[dsmt]|ads|app|tmp|temp|bak|backup|old|copy)([._]|$)"

enum { MIN_PROVEN_NAMESAKES = 2 };

typedef struct {
    Proposal *proposal;
    const CatalogEntry *copy;
    char *naming; /* the copy's [schema.]name, with {name} for the part that is the source's */
    bool has_whole_name;
} AffixMatch;

static void affix_match_clear(gpointer data)
{
    g_free(((AffixMatch *)data)->naming);
}

/* By their normal forms. NULL for a name that several tables have; shards, which come last, give way. */
static GHashTable *index_sources(const GPtrArray *proposals)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) prefix = g_regex_new(SOURCE_PREFIX, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        g_autofree char *folded = name_normalise(proposal->name, "");
        const bool is_known = g_hash_table_contains(index, folded);
        if (!is_known || !proposal->is_sharded)
            g_hash_table_replace(index, g_steal_pointer(&folded), is_known ? NULL : proposal);
    }
    for (guint i = 0; i < proposals->len; i++) {
        g_autofree char *bare =
            g_regex_replace(prefix, ((const Proposal *)proposals->pdata[i])->name, -1, 0, "", 0, NULL);
        g_autofree char *folded = name_normalise(bare, "");
        if (!g_hash_table_contains(index, folded))
            g_hash_table_insert(index, g_steal_pointer(&folded), proposals->pdata[i]);
    }
    return index;
}

/* The longest run of words that is a source's name: ods_order_item_di is the copy of order_item, not of order. */
static AffixMatch match_longest(GHashTable *sources, const CatalogEntry *copy)
{
    const char *name = copy->name;
    const size_t length = strlen(name);
    AffixMatch match = {.copy = copy};
    size_t first = 0;
    size_t size = 0;
    for (size_t start = 0; start < length; start++) {
        for (size_t end = length; end > start + size && name[start] != '_' && (start == 0 || name[start - 1] == '_');
             end--) {
            g_autofree char *part = (end == length || name[end] == '_') && name[end - 1] != '_'
                                        ? g_strndup(name + start, end - start)
                                        : NULL;
            g_autofree char *folded = part ? name_normalise(part, "") : NULL;
            if (!folded || !g_hash_table_contains(sources, folded))
                continue;
            match.proposal = g_hash_table_lookup(sources, folded);
            first = start;
            size = end - start;
            match.has_whole_name = match.proposal && name_equal_any_case(part, match.proposal->name);
        }
    }
    g_autofree char *naming = g_strdup_printf("%.*s{name}%s", (int)first, name, name + first + size);
    match.naming = name_qualify(copy->schema, naming);
    return match;
}

static guint count_of(GHashTable *counts, const char *text)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, text));
}

static void count_up(GHashTable *counts, const char *text)
{
    g_hash_table_insert(counts, (gpointer)text, GUINT_TO_POINTER(count_of(counts, text) + 1));
}

static int compare_matches(const void *first, const void *second, void *counts)
{
    const char *one = ((const AffixMatch *)first)->naming;
    const char *other = ((const AffixMatch *)second)->naming;
    const int by_layer = name_matches("*ods*", other) - name_matches("*ods*", one);
    return by_layer != 0 ? by_layer : (int)count_of(counts, other) - (int)count_of(counts, one);
}

void init_pair_by_affixes(const GPtrArray *proposals, const GPtrArray *copies)
{
    g_autoptr(GHashTable) sources = index_sources(proposals);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < proposals->len; i++)
        if (((const Proposal *)proposals->pdata[i])->target)
            g_hash_table_add(taken, ((const Proposal *)proposals->pdata[i])->target);
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(AffixMatch));
    g_array_set_clear_func(matches, affix_match_clear);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRegex) derived = g_regex_new(DERIVED_TABLE, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    for (guint i = 0; i < copies->len; i++) {
        const CatalogEntry *copy = copies->pdata[i];
        g_autofree char *target = name_qualify(copy->schema, copy->name);
        if (g_hash_table_contains(taken, target) || !g_utf8_validate(target, -1, NULL))
            continue;
        AffixMatch match = match_longest(sources, copy);
        if (!name_matches("ods*", match.naming) && g_regex_match(derived, match.naming, 0, NULL))
            match.proposal = NULL;
        g_array_append_val(matches, match);
        count_up(counts, match.naming);
    }
    g_array_sort_with_data(matches, compare_matches, counts);
    for (guint i = 0; i < matches->len; i++) {
        const AffixMatch *match = &g_array_index(matches, AffixMatch, i);
        Proposal *proposal = match->proposal;
        if (!proposal || proposal->target || proposal->problem ||
            g_regex_match_simple("\\}.*_(tmp|temp|bak|backup|old|copy)", match->naming, G_REGEX_CASELESS, 0))
            continue;
        proposal->target = name_qualify(match->copy->schema, match->copy->name);
        proposal->needs_proof = true;
        if (match->has_whole_name && !proposal->schema && !strchr(match->naming, '"') && !strchr(proposal->target, '"'))
            proposal->naming = g_strdup(match->naming);
    }
}

void init_settle_unproven(const GPtrArray *proposals)
{
    g_autoptr(GHashTable) proven = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < proposals->len; i++) {
        const Proposal *proposal = proposals->pdata[i];
        if (!proposal->problem && proposal->naming && proposal->findings->is_a_proven_copy)
            count_up(proven, proposal->naming);
    }
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        if (!proposal->problem && proposal->needs_proof && !proposal->findings->is_a_proven_copy &&
            (!proposal->naming || count_of(proven, proposal->naming) < MIN_PROVEN_NAMESAKES))
            proposal->problem = g_strdup_printf("its copy may be %s, but no rows prove it", proposal->target);
    }
}
