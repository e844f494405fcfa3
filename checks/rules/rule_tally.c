#include "checks/rules/rule_tally.h"

#include "checks/values/show.h"

enum { MAX_SHOWN_CHARACTERS = 200 };

typedef struct {
    const char *bytes; /* in a copy, they follow it */
    size_t length;
} SampleKey;

static int compare_keys(gconstpointer a, gconstpointer b)
{
    const SampleKey *first = a;
    const SampleKey *second = b;
    return canonical_compare_tuples(first->bytes, first->length, second->bytes, second->length);
}

RuleTally rule_tally_new(void)
{
    return (RuleTally){.keys = top_k_new(RULE_SAMPLE_KEYS, compare_keys, g_free)};
}

void rule_tally_clear(RuleTally *tally)
{
    top_k_clear(&tally->keys);
}

RuleTally *rule_tallies_new(guint count)
{
    RuleTally *tallies = g_new(RuleTally, count);
    for (guint i = 0; i < count; i++)
        tallies[i] = rule_tally_new();
    return tallies;
}

void rule_tallies_free(RuleTally *tallies, guint count)
{
    for (guint i = 0; i < count; i++)
        rule_tally_clear(&tallies[i]);
    g_free(tallies);
}

void rule_tally_absorb(RuleTally *tally, RuleTally *other)
{
    tally->rows += other->rows;
    top_k_absorb(&tally->keys, &other->keys);
    rule_tally_clear(other);
    *other = rule_tally_new();
}

void rule_tally_add_key(RuleTally *tally, const char *key, size_t length)
{
    if (length == 0 || !top_k_wants(&tally->keys, &(SampleKey){.bytes = key, .length = length}))
        return;
    SampleKey *copy = g_malloc(sizeof *copy + length);
    *copy = (SampleKey){.bytes = memcpy(copy + 1, key, length), .length = length};
    top_k_add(&tally->keys, copy);
}

void rule_tally_write(RuleTally *tally, GString *out)
{
    top_k_finish(&tally->keys);
    bytes_add_varint(out, (uint64_t)tally->rows);
    for (guint i = 0; i < tally->keys.items->len; i++) {
        const SampleKey *key = tally->keys.items->pdata[i];
        bytes_add_counted(out, key->bytes, key->length);
    }
}

void rule_tally_read(RuleTally *tally, const char *bytes, size_t length)
{
    const char *at = bytes;
    tally->rows += (int64_t)varint_take(&at);
    while (at < bytes + length) {
        size_t key_length = 0;
        const char *key = bytes_take_counted(&at, &key_length);
        rule_tally_add_key(tally, key, key_length);
    }
}

void sample_fields_add(GPtrArray *fields, const char *name, const char *value)
{
    const bool is_long = value != NULL && g_utf8_strlen(value, -1) > MAX_SHOWN_CHARACTERS;
    g_autofree char *head = is_long ? g_utf8_substring(value, 0, MAX_SHOWN_CHARACTERS) : NULL;
    g_autofree char *cut = is_long ? g_strconcat(head, "…", NULL) : NULL;
    fields_add(fields, name, is_long ? cut : value);
}

static GPtrArray *show_key(const Plan *plan, const SampleKey *key)
{
    GPtrArray *fields = fields_new();
    const char *at = key->bytes;
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        const PlanColumn *column = plan_column(plan, i);
        const CanonicalValue value = canonical_take(&at);
        g_autofree char *text = column->masked ? g_strdup(MASKED) : show_canonical(&column->comparison, &value);
        sample_fields_add(fields, column->name, text);
    }
    return fields;
}

void rule_tally_show_keys(RuleTally *tally, const Plan *plan, GPtrArray *keys)
{
    top_k_finish(&tally->keys);
    const GPtrArray *items = tally->keys.items;
    for (guint i = 0; i < items->len; i++)
        if (i == 0 || compare_keys(items->pdata[i - 1], items->pdata[i]) != 0)
            g_ptr_array_add(keys, show_key(plan, items->pdata[i]));
}
