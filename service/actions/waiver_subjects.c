#include "service/actions/waiver_subjects.h"

#include "common/names.h"

static char *join_key_names(const GPtrArray *key)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < key->len; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", ((const Field *)key->pdata[i])->name);
    return g_string_free(names, FALSE);
}

/* Moves `*at` to the comma that ends the value, or to the end. */
static char *take_value(const char **at)
{
    GString *value = g_string_new(NULL);
    for (; **at && **at != ','; (*at)++) {
        *at += **at == '\\' && ((*at)[1] == ',' || (*at)[1] == '\\');
        g_string_append_c(value, **at);
    }
    return g_string_free(value, FALSE);
}

/* No message quotes a value, which may be a masked one. */
static bool parse_key(const char *text, GPtrArray *key, GError **error)
{
    for (const char *at = text;; at++) {
        const size_t length = strcspn(at, "=,");
        g_autofree char *name = g_strstrip(g_strndup(at, length));
        if (at[length] != '=' || !*name)
            return FAIL(
                error, ERROR_USAGE,
                "--key: part %u is not COLUMN=VALUE. Give --key once for each row, and write \\, for a comma in "
                "a value",
                key->len + 1);
        at += length + 1;
        g_autofree char *value = take_value(&at);
        if (g_str_equal(value, MASKED))
            return FAIL(error, ERROR_USAGE, "--key: give the real value of %s, not its mask", name);
        fields_add(key, name, value);
        if (!*at)
            return true;
    }
}

Waiver *waiver_subject_parse(WaiverKind kind, const char *text, GError **error)
{
    if (!*text || !g_utf8_validate(text, -1, NULL)) {
        error_set(error, ERROR_USAGE, "--%s is empty, or is not UTF-8", waiver_kind_name(kind));
        return NULL;
    }
    g_autoptr(Waiver) waiver = g_new0(Waiver, 1);
    waiver->kind = kind;
    if (kind == WAIVER_KEY) {
        waiver->key = fields_new();
        if (!parse_key(text, waiver->key, error))
            return NULL;
    }
    waiver->name = kind == WAIVER_KEY ? join_key_names(waiver->key) : g_strdup(text);
    return g_steal_pointer(&waiver);
}

/* Replaces `*name` with the one of `names` that it stands for. `*found` is false if there is none. */
static bool respell(const GPtrArray *names, char **name, bool *found, GError **error)
{
    const char *spelling = NULL;
    if (!names_find(names, *name, &spelling, error))
        return false;
    *found = spelling != NULL;
    if (spelling) {
        g_free(*name);
        *name = g_strdup(spelling);
    }
    return true;
}

static char *join_names(const GPtrArray *names)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(text, FALSE);
}

static bool resolve_rule(Waiver *waiver, const TableSpec *spec, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < spec_rule_count(spec); i++)
        g_ptr_array_add(names, (char *)spec_rule(spec, i)->name);
    bool found = false;
    if (!respell(names, &waiver->name, &found, error))
        return FAIL_WITHIN(error, "--rule: ");
    g_autofree char *all = join_names(names);
    return found || FAIL(error, ERROR_USAGE, "--rule: %s has no rule '%s'; it has %s", spec->id, waiver->name,
                         names->len > 0 ? all : "none");
}

static bool resolve_column(Waiver *waiver, const TableSpec *spec, const TableResult *described, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_extend(names, described->covered, NULL, NULL);
    g_ptr_array_extend(names, described->uncovered, NULL, NULL);
    bool found = false;
    if (!respell(names, &waiver->name, &found, error))
        return FAIL_WITHIN(error, "--column: ");
    if (!found) {
        g_autofree char *suggestion = settings_suggest(names, waiver->name);
        return FAIL(error, ERROR_USAGE, "--column: the source of %s has no column '%s'%s", spec->id, waiver->name,
                    suggestion);
    }
    if (g_ptr_array_find_with_equal_func(described->key_columns, waiver->name, g_str_equal, NULL))
        return FAIL(error, ERROR_USAGE,
                    "--column: %s is in the key of %s, which pairs its rows; waive a row with --key", waiver->name,
                    spec->id);
    return true;
}

/* `*fits` if the key has each of `columns` once, and no other. It then has their spelling. */
static bool respell_key(GPtrArray *key, const GPtrArray *columns, bool *fits, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    *fits = key->len == columns->len;
    for (guint i = 0; *fits && i < key->len; i++) {
        Field *field = key->pdata[i];
        if (!respell(columns, &field->name, fits, error))
            return FAIL_WITHIN(error, "--key: ");
        *fits = *fits && g_hash_table_add(seen, field->name);
    }
    return true;
}

static bool resolve_key(Waiver *waiver, const TableSpec *spec, const TableResult *described, GError **error)
{
    if (described->key_columns->len == 0)
        return FAIL(error, ERROR_USAGE, "--key: %s has no key to know a row by; give it one with `key`", spec->id);
    bool fits = false;
    if (!respell_key(waiver->key, described->key_columns, &fits, error))
        return false;
    g_free(waiver->name);
    waiver->name = join_names(described->key_columns);
    if (!fits)
        return FAIL(error, ERROR_USAGE,
                    "--key: the key of %s is %s. Give one value for each of its columns, and --key once for each row",
                    spec->id, waiver->name);
    waiver->key_digest = waiver_key_digest(waiver->key);
    for (guint i = 0; i < waiver->key->len; i++) {
        Field *field = waiver->key->pdata[i];
        if (spec_masks_loosely(spec->mask_columns, field->name)) {
            g_free(field->value);
            field->value = g_strdup(MASKED);
        }
    }
    return true;
}

bool waiver_subject_resolve(Waiver *waiver, const TableConfig *table, const TableResult *described, GError **error)
{
    if (waiver->kind == WAIVER_RULE)
        return resolve_rule(waiver, &table->spec, error);
    return (waiver->kind == WAIVER_COLUMN ? resolve_column : resolve_key)(waiver, &table->spec, described, error);
}

static bool is_same_key(const Waiver *typed, const Waiver *waiver)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; waiver->key && i < waiver->key->len; i++)
        g_ptr_array_add(columns, ((const Field *)waiver->key->pdata[i])->name);
    g_autoptr(GPtrArray) key = fields_new();
    for (guint i = 0; i < typed->key->len; i++)
        fields_add(key, ((const Field *)typed->key->pdata[i])->name, ((const Field *)typed->key->pdata[i])->value);
    bool fits = false;
    g_autofree char *digest = respell_key(key, columns, &fits, NULL) && fits ? waiver_key_digest(key) : NULL;
    return digest && g_strcmp0(digest, waiver->key_digest) == 0;
}

const Waiver *waiver_subject_find(const Waiver *typed, const GPtrArray *waivers, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < waivers->len; i++) {
        const Waiver *waiver = waivers->pdata[i];
        if (waiver->kind == typed->kind && typed->kind == WAIVER_KEY && is_same_key(typed, waiver))
            return waiver;
        if (waiver->kind == typed->kind && typed->kind != WAIVER_KEY)
            g_ptr_array_add(names, waiver->name);
    }
    const char *name = NULL;
    if (!names_find(names, typed->name, &name, error))
        return NULL;
    if (!name)
        error_set(error, ERROR_USAGE, "--%s: no such waiver is in force; `odsrecon waive --list` shows those that are",
                  waiver_kind_name(typed->kind));
    return waivers_find(waivers, typed->kind, name);
}

char *waiver_key_text(const Waiver *waiver, char *const *masks)
{
    if (!waiver->key)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < waiver->key->len; i++) {
        const Field *field = waiver->key->pdata[i];
        g_autoptr(GString) value = g_string_new(spec_masks_loosely(masks, field->name) ? MASKED : field->value);
        g_string_replace(value, "\\", "\\\\", 0);
        g_string_replace(value, ",", "\\,", 0);
        g_string_append_printf(text, "%s%s=%s", i > 0 ? "," : "", field->name, value->str);
    }
    return g_string_free(text, FALSE);
}
