#include "checks/plan/hash_choice.h"

/* A text that is not ASCII, and what each hash makes of it. */
static const char probe[] = "odsrecon \u8ba2\u5355";
static const char *const probe_hashes[HASH_KINDS] = {
    [HASH_MD5] = "251828906952154459", [HASH_SHA256] = "27603840356129409", [HASH_CRC32] = "2047684851"};

typedef struct {
    HashKind hash;
    bool right;
} HashProbe;

static bool run_probe(Db *db, void *context, GError **error)
{
    HashProbe *attempt = context;
    g_autofree char *text = sql_string(db->dialect, probe);
    g_autofree char *hashed = sql_fill(db->dialect->checksums->hash[attempt->hash], text);
    g_autofree char *select = g_strconcat("SELECT ", hashed, NULL);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    attempt->right = rows != NULL && rows->len == 1 && g_strcmp0(db_cell(rows, 0, 0), probe_hashes[attempt->hash]) == 0;
    return rows != NULL;
}

/* Sets `*right` if the server computes the hash correctly. One that refuses the function simply lacks it. */
static bool probe_server(const Relation *relation, HashKind hash, bool *right, GError **error)
{
    *right = false;
    if (relation->dialect->checksums == NULL || relation->dialect->checksums->hash[hash] == NULL)
        return true;
    HashProbe attempt = {.hash = hash};
    g_autoptr(GError) failure = NULL;
    const bool answered = db_pool_run(relation->pool, run_probe, &attempt, &failure);
    if (!answered && !error_is_refusal(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    *right = attempt.right;
    return true;
}

static bool probe_all(const Plan *plan, const bool sides[SIDES], HashKind hash, bool *right, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    *right = true;
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; sides[side] && i < plan->relations[side]->len && *right; i++) {
            const Relation *relation = plan_relation(plan, side, i);
            if (!g_hash_table_add(asked, relation->pool))
                continue;
            if (!probe_server(relation, hash, right, error))
                return false;
        }
    }
    return true;
}

bool hash_choose(const Plan *plan, const bool sides[SIDES], HashKind *hash, GError **error)
{
    const HashKind wanted = plan->spec->hash;
    for (*hash = wanted != HASH_AUTO ? wanted : HASH_MD5; *hash <= (wanted != HASH_AUTO ? wanted : HASH_SHA256);
         (*hash)++) {
        bool right = false;
        if (!probe_all(plan, sides, *hash, &right, error))
            return false;
        if (right)
            return true;
    }
    *hash = HASH_AUTO;
    return true;
}
