#include "checks/model/waiver.h"

#include "common/names.h"

static const char *const kind_names[WAIVER_KINDS] = {"column", "key", "rule"};

Waiver *waiver_copy(const Waiver *waiver)
{
    Waiver *copy = g_memdup2(waiver, sizeof *waiver);
    char **const texts[] = {&copy->table,  &copy->name,       &copy->key_digest,
                            &copy->reason, &copy->created_by, &copy->withdrawn_by};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    if (copy->key != NULL)
        g_ptr_array_ref(copy->key);
    return copy;
}

void waiver_free(Waiver *waiver)
{
    if (waiver == NULL)
        return;
    char *const texts[] = {waiver->table,  waiver->name,       waiver->key_digest,
                           waiver->reason, waiver->created_by, waiver->withdrawn_by};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&waiver->key, g_ptr_array_unref);
    g_free(waiver);
}

GPtrArray *waivers_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)waiver_free);
}

const char *waiver_kind_name(WaiverKind kind)
{
    return kind_names[kind];
}

bool waiver_kind_parse(const char *text, WaiverKind *kind)
{
    for (WaiverKind each = 0; each < WAIVER_KINDS; each++) {
        if (g_strcmp0(text, kind_names[each]) == 0) {
            *kind = each;
            return true;
        }
    }
    return false;
}

char *waiver_subject(const Waiver *waiver)
{
    return g_strjoin(" ", waiver->kind == WAIVER_KEY ? "one row by" : kind_names[waiver->kind], waiver->name, NULL);
}

char *waiver_key_digest(const GPtrArray *key)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(key->len, g_free, true);
    for (guint i = 0; i < key->len; i++) {
        const Field *field = key->pdata[i];
        if (field->value == NULL)
            return NULL;
        g_autofree char *name = g_utf8_casefold(field->name, -1);
        g_ptr_array_add(parts, g_strdup_printf("%zu:%s%zu:%s", strlen(name), name, strlen(field->value), field->value));
    }
    g_ptr_array_sort(parts, name_compare_indirect);
    g_autofree char *text = g_strjoinv("", (char **)parts->pdata);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static const char *identity_of(const Waiver *waiver)
{
    return waiver->kind == WAIVER_KEY ? waiver->key_digest : waiver->name;
}

bool waiver_has_same_subject(const Waiver *first, const Waiver *second)
{
    return first->kind == second->kind && g_strcmp0(identity_of(first), identity_of(second)) == 0;
}

const Waiver *waivers_find(const GPtrArray *waivers, WaiverKind kind, const char *name_or_digest)
{
    for (guint i = 0; waivers != NULL && name_or_digest != NULL && i < waivers->len; i++) {
        const Waiver *waiver = waivers->pdata[i];
        if (waiver->kind == kind && g_strcmp0(identity_of(waiver), name_or_digest) == 0)
            return waiver;
    }
    return NULL;
}

bool waivers_have_kind(const GPtrArray *waivers, WaiverKind kind)
{
    for (guint i = 0; waivers != NULL && i < waivers->len; i++)
        if (((const Waiver *)waivers->pdata[i])->kind == kind)
            return true;
    return false;
}
