#include "service/setup/init_pairs.h"

#include "checks/plan/table_lookup.h"
#include "common/names.h"
#include "common/template.h"
#include "common/terminal.h"

/* In order of preference. A suffix says how the table is loaded: _di a day's rows, _df all of them each day. */
static const char *const namings[] = {"ods.ods_{name}", "ods.{name}",        "ods_{name}",    "{name}",
                                      "ods_{name}_di",  "ods.ods_{name}_di", "ods_{name}_df", "ods.ods_{name}_df"};

typedef struct {
    GPtrArray *own;
    GPtrArray *ods;     /* of the schema of that name; NULL if there is none */
    bool same_database; /* then a table of the same name is the source itself */
} TargetTables;

static bool try_naming(Proposal *proposal, const TargetTables *targets, const char *naming, GError **error)
{
    const bool in_ods = g_str_has_prefix(naming, "ods.");
    const GPtrArray *names = in_ods ? targets->ods : targets->own;
    if (!names || (targets->same_database && g_str_equal(naming, "{name}")))
        return true;
    g_autofree char *wanted = template_replace(naming + (in_ods ? strlen("ods.") : 0), "name", proposal->name, NULL);
    const char *found = NULL;
    if (!names_find(names, wanted, &found, error))
        return false;
    if (!found)
        return true;
    g_autofree char *protected = name_quote_if_special(found);
    proposal->target = g_strconcat(in_ods ? "ods." : "", protected, NULL);
    proposal->naming = g_str_equal(protected, found) ? naming : NULL;
    return true;
}

static Proposal *pair_table(const char *name, const TargetTables *targets)
{
    Proposal *proposal = proposal_new(name);
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(namings) && !proposal->target; i++)
        if (!try_naming(proposal, targets, namings[i], &error))
            break;
    g_autofree char *safe = terminal_safe(name);
    if (error)
        proposal->problem = g_strdup(error->message);
    else if (!proposal->target)
        proposal->problem = g_strdup("the target has no such table, with or without ods_ or ods. before it");
    else if (!g_str_equal(safe, name))
        proposal->problem = g_strdup("its name has a character that cannot be shown; a glob finds it");
    return proposal;
}

static bool list_ods_schema(DbPool *target, GPtrArray **names, GError **error)
{
    g_autoptr(GPtrArray) schemas = catalog_other_schemas(target, error);
    if (!schemas)
        return false;
    if (!g_ptr_array_find_with_equal_func(schemas, "ods", g_str_equal, NULL))
        return true;
    *names = db_pool_tables(target, "ods", true, error);
    return *names != NULL;
}

GPtrArray *init_pair_tables(DbPool *const connections[SIDES], GError **error)
{
    g_autoptr(GPtrArray) names = catalog_match(connections[SOURCE], "*", error);
    g_autoptr(GPtrArray) own = names ? db_pool_tables(connections[TARGET], NULL, true, error) : NULL;
    g_autoptr(GPtrArray) ods = NULL;
    if (!own)
        return NULL;
    if (!list_ods_schema(connections[TARGET], &ods, error))
        return NULL;
    const bool same_database =
        g_str_equal(db_pool_spec(connections[SOURCE])->url, db_pool_spec(connections[TARGET])->url);
    const TargetTables targets = {.own = own, .ods = ods, .same_database = same_database};
    GPtrArray *proposals = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
    for (guint i = 0; i < names->len; i++)
        if (!targets.same_database || !name_matches("ods_*", names->pdata[i]))
            g_ptr_array_add(proposals, pair_table(names->pdata[i], &targets));
    return proposals;
}
