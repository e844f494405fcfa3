#include "service/setup/init_pairs.h"

#include "checks/plan/catalog_entries.h"
#include "checks/plan/rewritten_tables.h"
#include "checks/plan/table_identity.h"
#include "checks/plan/table_lookup.h"
#include "common/name_pairing.h"
#include "common/names.h"
#include "common/template.h"
#include "common/terminal.h"
#include "service/setup/init_affixes.h"
#include "service/setup/init_shards.h"

/* In order of preference. A suffix says how the table is loaded: _di a day's rows, _df all of them each day. */
static const char *const namings[] = {"ods.ods_{name}", "ods.{name}",        "ods_{name}",    "{name}",
                                      "ods_{name}_di",  "ods.ods_{name}_di", "ods_{name}_df", "ods.ods_{name}_df"};

typedef struct {
    DbPool *pool;
    NameLimit limit;
    GPtrArray *schemas;  /* those beside its own that hold tables or views */
    bool shares_schemas; /* a schema of the same name is the source's itself */
    bool same_database;  /* then a table of the same name is the source itself */
} TargetTables;

/* A proposal's way to its target. */
typedef struct {
    Proposal *proposal;
    bool exact;          /* the target spells the name as the naming does */
    bool in_like_schema; /* the source's own schema, or one that the target has too */
} PairingAttempt;

static bool look_for(PairingAttempt *attempt, const TargetTables *targets, const char *schema, const char *name,
                     GError **error)
{
    const char *own_schema = NULL;
    if (schema && !names_find_copy(targets->schemas, schema, targets->limit, &own_schema, error))
        return false;
    if (schema && !own_schema)
        return true;
    g_autofree char *wanted = name_qualify(own_schema, name);
    g_autofree char *rewritten = rewritten_table(targets->pool, wanted, error);
    g_autoptr(DbTable) found = NULL;
    if (!rewritten || !catalog_find(targets->pool, rewritten, &found, error))
        return false;
    if (found) {
        attempt->proposal->target = name_qualify(own_schema, found->name);
        attempt->exact = g_str_equal(found->name, name) && g_strcmp0(own_schema, schema) == 0;
    }
    return true;
}

static bool try_naming(PairingAttempt *attempt, const TargetTables *targets, const char *naming, GError **error)
{
    Proposal *proposal = attempt->proposal;
    const bool in_ods = g_str_has_prefix(naming, "ods.");
    const bool is_itself = targets->same_database || (targets->shares_schemas && proposal->schema);
    if (is_itself && g_str_equal(naming, "{name}"))
        return true;
    g_autofree char *wanted = template_replace(naming + (in_ods ? strlen("ods.") : 0), "name", proposal->name, NULL);
    if (!look_for(attempt, targets, in_ods ? "ods" : NULL, wanted, error))
        return false;
    if (proposal->target && !proposal->schema && !strchr(proposal->target, '"'))
        proposal->naming = g_strdup(naming);
    return true;
}

static bool find_target(PairingAttempt *attempt, const TargetTables *targets, GError **error)
{
    const Proposal *proposal = attempt->proposal;
    if (proposal->schema && !targets->shares_schemas &&
        !look_for(attempt, targets, proposal->schema, proposal->name, error))
        return false;
    attempt->in_like_schema = !proposal->schema || proposal->target;
    for (size_t i = 0; i < G_N_ELEMENTS(namings) && !proposal->target; i++)
        if (!try_naming(attempt, targets, namings[i], error))
            return false;
    return true;
}

static PairingAttempt pair_table(const CatalogEntry *entry, const TargetTables *targets)
{
    Proposal *proposal = proposal_new(entry->schema, entry->name);
    PairingAttempt attempt = {.proposal = proposal};
    g_autofree char *label = proposal_label(proposal);
    g_autofree char *safe = terminal_safe(label);
    g_autoptr(GError) error = NULL;
    if (!entry->readable)
        proposal->problem = g_strdup("this account may not use its schema");
    else if (entry->kind != ENTRY_TABLE)
        proposal->problem = g_strdup_printf("it is a %s; an entry may name it", catalog_entry_kind_name(entry->kind));
    else if (!find_target(&attempt, targets, &error))
        proposal->problem = g_strdup(error->message);
    else if (!g_str_equal(safe, label))
        proposal->problem = g_strdup("its name has a character that cannot be shown; a glob finds it");
    return attempt;
}

static int strength_of(const PairingAttempt *attempt)
{
    return 4 * !attempt->proposal->is_sharded + 2 * attempt->in_like_schema + attempt->exact;
}

static void leave_out_for(const PairingAttempt *attempt, const PairingAttempt *rival)
{
    Proposal *proposal = attempt->proposal;
    g_autofree char *label = proposal_label(rival->proposal);
    if (!proposal->problem)
        proposal->problem = g_strdup_printf("the target's %s could be the copy of %s", proposal->target, label);
}

/* Of several tables that found one target, only one that fits it better than the others keeps it. */
static void settle_shared_targets(const GArray *attempts)
{
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < attempts->len; i++) {
        PairingAttempt *attempt = &g_array_index(attempts, PairingAttempt, i);
        char *target = attempt->proposal->target;
        if (!target)
            continue;
        const PairingAttempt *rival = g_hash_table_lookup(best, target);
        if (rival && strength_of(rival) >= strength_of(attempt))
            leave_out_for(attempt, rival);
        else
            g_hash_table_insert(best, target, attempt);
        if (rival && strength_of(rival) <= strength_of(attempt))
            leave_out_for(rival, attempt);
    }
}

/* Where both sides are one database, the source's list holds the copies too. */
static bool is_a_copy(const CatalogEntry *entry, const TargetTables *targets)
{
    return (targets->same_database && name_matches("ods_*", entry->name)) ||
           (targets->shares_schemas && g_strcmp0(entry->schema, "ods") == 0);
}

static bool find_overlap(DbPool *const connections[SIDES], const GPtrArray *sources, TargetTables *targets,
                         GError **error)
{
    if (!catalog_shared(connections[SOURCE], connections[TARGET], &targets->shares_schemas, error))
        return false;
    const CatalogEntry *first = sources->len > 0 ? sources->pdata[0] : NULL;
    if (!targets->shares_schemas || !first || first->schema)
        return true;
    g_autofree char *name = name_quote_if_special(first->name);
    return catalog_same_table_across(connections, (char *const[SIDES]){name, name}, &targets->same_database, error);
}

static bool lacks_target(const Proposal *proposal)
{
    return !proposal->problem && !proposal->target;
}

static void add_attempt(GArray *attempts, GPtrArray *proposals, PairingAttempt attempt)
{
    g_array_append_val(attempts, attempt);
    g_ptr_array_add(proposals, attempt.proposal);
}

/* CatalogEntry: those of the target that cannot be the source's own. */
static GPtrArray *list_copies(const GPtrArray *entries, const TargetTables *targets)
{
    GPtrArray *copies = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const CatalogEntry *entry = entries->pdata[i];
        const bool is_shared = targets->same_database || (targets->shares_schemas && entry->schema);
        if (entry->readable && (!is_shared || is_a_copy(entry, targets)))
            g_ptr_array_add(copies, (gpointer)entry);
    }
    return copies;
}

/* Numbered tables are shards unless one has a copy of its own. The proposal that is not needed gets into `dropped`. */
static void settle_shards(const ShardFamily *family, Proposal *whole, DbPool *source, GHashTable *dropped)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < family->members->len; i++) {
        const Proposal *member = family->members->pdata[i];
        if (member->target) {
            g_hash_table_add(dropped, whole);
            return;
        }
        g_ptr_array_add(names, name_qualify(member->schema, member->name));
    }
    for (guint i = 0; i < family->members->len; i++)
        g_hash_table_add(dropped, family->members->pdata[i]);
    whole->shard_count = family->grows ? 0 : names->len;
    whole->source_table = shards_glob(names, &source, 1, names->len);
    if (!whole->source_table && whole->target && !whole->problem)
        whole->problem = g_strdup_printf("no glob picks its %u shards and no other table", names->len);
}

static void link_namesakes(const GPtrArray *proposals)
{
    g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        Proposal *table = g_hash_table_lookup(tables, proposal->qualified_name);
        if (!proposal->is_sharded)
            g_hash_table_insert(tables, proposal->qualified_name, proposal);
        else if (table && proposal->source_table)
            table->shards = proposal;
    }
}

static void pair_the_rest(GPtrArray *proposals, GArray *attempts, DbPool *source, const GPtrArray *entries,
                          const TargetTables *targets)
{
    g_autoptr(GPtrArray) unpaired = g_ptr_array_new();
    for (guint i = 0; i < proposals->len; i++)
        if (lacks_target(proposals->pdata[i]))
            g_ptr_array_add(unpaired, proposals->pdata[i]);
    g_autoptr(GPtrArray) families = shard_families(unpaired);
    const guint first_family = proposals->len;
    for (guint i = 0; i < families->len; i++) {
        const ShardFamily *family = families->pdata[i];
        const CatalogEntry whole = {.schema = family->schema, .name = family->name, .readable = true};
        const PairingAttempt attempt = pair_table(&whole, targets);
        attempt.proposal->is_sharded = true;
        add_attempt(attempts, proposals, attempt);
    }
    settle_shared_targets(attempts);
    g_autoptr(GPtrArray) copies = list_copies(entries, targets);
    init_pair_by_affixes(proposals, copies);
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < families->len; i++)
        settle_shards(families->pdata[i], proposals->pdata[first_family + i], source, dropped);
    for (guint i = proposals->len; i-- > 0;) {
        Proposal *proposal = proposals->pdata[i];
        if (g_hash_table_contains(dropped, proposal))
            g_ptr_array_remove_index(proposals, i);
        else if (lacks_target(proposal))
            proposal->problem = g_strdup("the target has no such table, with or without a prefix such as ods_");
    }
}

GPtrArray *init_pair_tables(DbPool *const connections[SIDES], GError **error)
{
    g_autoptr(GPtrArray) sources = catalog_entries(connections[SOURCE], error);
    g_autoptr(GPtrArray) copies = sources ? catalog_entries(connections[TARGET], error) : NULL;
    const Dialect *dialect = copies ? catalog_dialect(connections[TARGET], error) : NULL;
    if (!dialect)
        return NULL;
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    for (guint i = 0; i < copies->len; i++) {
        const CatalogEntry *entry = copies->pdata[i];
        if (entry->schema && (schemas->len == 0 || !g_str_equal(schemas->pdata[schemas->len - 1], entry->schema)))
            g_ptr_array_add(schemas, entry->schema);
    }
    TargetTables targets = {.pool = connections[TARGET], .limit = dialect->name_limit, .schemas = schemas};
    if (!find_overlap(connections, sources, &targets, error))
        return NULL;
    GPtrArray *proposals = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(PairingAttempt));
    for (guint i = 0; i < sources->len; i++) {
        if (!is_a_copy(sources->pdata[i], &targets))
            add_attempt(attempts, proposals, pair_table(sources->pdata[i], &targets));
    }
    pair_the_rest(proposals, attempts, connections[SOURCE], copies, &targets);
    link_namesakes(proposals);
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        g_array_append_val(proposal->sources, (guint){SOURCE});
        proposal->target_connection = TARGET;
    }
    return proposals;
}
