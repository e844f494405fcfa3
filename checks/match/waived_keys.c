#include "checks/match/waived_keys.h"

#include "checks/values/show.h"

const char *waiver_key_value(const Waiver *waiver, const Plan *plan, size_t column)
{
    for (guint i = 0; i < waiver->key->len; i++) {
        const Field *field = waiver->key->pdata[i];
        if (strcmp(field->name, plan_column(plan, column)->name) == 0)
            return field->value;
    }
    return NULL;
}

bool waiver_fits_key(const Waiver *waiver, const Plan *plan)
{
    if (waiver->key == NULL || waiver->key_digest == NULL || waiver->key->len != plan->role_end[ROLE_KEY])
        return false;
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++)
        if (waiver_key_value(waiver, plan, i) == NULL)
            return false;
    return true;
}

static bool is_listed_bytes(const char *text, size_t length)
{
    return g_str_has_prefix(text, "0x") && length % 2 == 0 && strspn(text + 2, "0123456789abcdefABCDEF") == length - 2;
}

bool waiver_key_read(Codec *codec, char *text, CanonicalValue *canonical, GError **error)
{
    const size_t length = strlen(text);
    const Value value = codec->comparison.kind == COMPARE_BINARY && is_listed_bytes(text, length)
                            ? value_bytes(text, value_decode_hex(text, text + 2, length - 2))
                            : value_text(text, length);
    return codec_read(codec, &value, canonical, error);
}

/* Of the key with each value in its plainest form. Text is left as it was typed. NULL if a value is not known. */
static char *plain_key_digest(const Waiver *waiver, const Plan *plan, const GPtrArray *codecs)
{
    g_autoptr(GPtrArray) key = fields_new();
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        const PlanColumn *column = plan_column(plan, i);
        const CompareKind kind = column->comparison.kind;
        g_autofree char *text = g_strdup(waiver_key_value(waiver, plan, i));
        const bool is_typed = kind > COMPARE_TEXT && kind < COMPARE_JSON;
        CanonicalValue canonical;
        if (g_str_equal(text, MASKED) || (is_typed && !waiver_key_read(codecs->pdata[i], text, &canonical, NULL)))
            return NULL;
        g_autofree char *plain = is_typed ? show_canonical(&column->comparison, &canonical) : g_strdup(text);
        fields_add(key, column->name, plain);
    }
    return waiver_key_digest(key);
}

GHashTable *waived_keys_new(const Plan *plan)
{
    const GPtrArray *waivers = plan->request.waivers;
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) codecs = NULL;
    for (guint i = 0; waivers != NULL && i < waivers->len; i++) {
        Waiver *waiver = waivers->pdata[i];
        if (!waiver_fits_key(waiver, plan))
            continue;
        g_hash_table_insert(keys, g_strdup(waiver->key_digest), waiver);
        if (codecs == NULL && plan->relations[SOURCE]->len > 0)
            codecs = plan_codecs(plan, SOURCE, plan_relation(plan, SOURCE, 0));
        char *plain = codecs != NULL ? plain_key_digest(waiver, plan, codecs) : NULL;
        if (plain != NULL)
            g_hash_table_insert(keys, plain, waiver);
    }
    return keys;
}

static const Waiver *find_spelling(GHashTable *keys, const Plan *plan, const Row *row, bool canonical)
{
    g_autoptr(GPtrArray) key = fields_new();
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        const PlanColumn *column = plan_column(plan, i);
        g_autofree char *value = canonical ? show_canonical(&column->comparison, &row->canonicals[i])
                                           : show_value(row->codecs[i], &row->values[i]);
        fields_add(key, column->name, value);
    }
    g_autofree char *digest = waiver_key_digest(key);
    return digest != NULL ? g_hash_table_lookup(keys, digest) : NULL;
}

const Waiver *waived_keys_find(GHashTable *keys, const Plan *plan, const Row *row)
{
    if (row == NULL || g_hash_table_size(keys) == 0)
        return NULL;
    const Waiver *waiver = find_spelling(keys, plan, row, false);
    return waiver != NULL ? waiver : find_spelling(keys, plan, row, true);
}
