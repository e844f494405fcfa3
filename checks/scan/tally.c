#include "checks/scan/tally.h"

/* More groups than this are written out as partial results, to be added up when the piles are matched. */
enum { MAX_OPEN_ENTRIES = 8192 };

typedef struct {
    const char *key;
    size_t key_length;
    int64_t count;
    Total *totals;
} Entry;

typedef struct {
    bool given;
    Number number;
    GString *digits;
} Limit;

typedef struct {
    ssize_t column;
    GString *bytes; /* what `value` points to, if anything */
    Canon value;
} Highest;

struct Tally {
    const Plan *plan;
    Pile *pile;
    bool graded;
    bool quantiles;
    size_t width;
    GHashTable *open; /* Entry, as a set */
    Entry *entries;
    Total *totals;
    Entry *only_group; /* where there is no group_by */
    GStringChunk *keys;
    GString *key;
    GString *scratch;
    Limit (*limits)[2];
    Highest peaks[PEAKS];
};

ssize_t tally_peak_column(const Plan *plan, Peak peak)
{
    ssize_t column = peak == PEAK_UPDATED ? plan->updated : plan->event_time;
    if (peak == PEAK_KEY) {
        const Comparison *key = plan->role_end[ROLE_KEY] == 1 ? &plan_column(plan, 0)->comparison : NULL;
        const bool integer = key != NULL && key->kind == COMPARE_NUMBER &&
                             (key->types[SOURCE]->kind == TYPE_INTEGER || key->types[TARGET]->kind == TYPE_INTEGER ||
                              key->types[SOURCE]->scale == 0);
        column = integer ? 0 : NO_COLUMN;
    }
    return column < (ssize_t)plan->role_end[ROLE_MEASURED] ? column : NO_COLUMN;
}

size_t tally_width(const Plan *plan)
{
    return MAX(plan->sums->len, plan->groups->len > 0);
}

bool tally_wants_quantiles(const Plan *plan)
{
    return plan->sums->len > 0 && plan->spec->quantiles != NULL && *plan->spec->quantiles != NULL;
}

static guint hash_entry(gconstpointer entry)
{
    return (guint)pile_hash(((const Entry *)entry)->key, ((const Entry *)entry)->key_length);
}

static gboolean same_entry(gconstpointer a, gconstpointer b)
{
    const Entry *first = a;
    const Entry *second = b;
    return bytes_compare(first->key, first->key_length, second->key, second->key_length) == 0;
}

static Limit limit_of(const char *text)
{
    Limit limit = {.digits = g_string_new(NULL)};
    limit.given = text != NULL && number_parse(text, strlen(text), true, limit.digits, &limit.number);
    return limit;
}

Tally *tally_new(const Plan *plan, Pile *pile, bool graded)
{
    Tally *tally = g_new(Tally, 1);
    *tally = (Tally){.plan = plan,
                     .pile = pile,
                     .graded = graded,
                     .quantiles = !graded && tally_wants_quantiles(plan),
                     .width = tally_width(plan),
                     .open = g_hash_table_new(hash_entry, same_entry),
                     .keys = g_string_chunk_new(4096),
                     .key = g_string_new(NULL),
                     .scratch = g_string_new(NULL),
                     .limits = g_malloc_n(plan->sums->len, sizeof *tally->limits)};
    const size_t most = plan->groups->len > 0 || tally->quantiles ? MAX_OPEN_ENTRIES : 1;
    tally->entries = g_new(Entry, most);
    tally->totals = g_new(Total, most * tally->width);
    for (guint i = 0; i < plan->sums->len; i++) {
        const ColumnRule *rule = &plan_column(plan, g_array_index(plan->sums, size_t, i))->pairing->rule;
        tally->limits[i][0] = limit_of(rule->min);
        tally->limits[i][1] = limit_of(rule->max);
    }
    for (Peak peak = 0; peak < PEAKS; peak++)
        tally->peaks[peak] =
            (Highest){.column = graded ? NO_COLUMN : tally_peak_column(plan, peak), .bytes = g_string_new(NULL)};
    return tally;
}

static void forget_entries(Tally *tally)
{
    for (size_t i = 0; i < g_hash_table_size(tally->open) * tally->width; i++)
        total_clear(&tally->totals[i]);
    g_hash_table_remove_all(tally->open);
    g_string_chunk_clear(tally->keys);
    tally->only_group = NULL;
}

void tally_free(Tally *tally)
{
    if (tally == NULL)
        return;
    forget_entries(tally);
    for (guint i = 0; i < tally->plan->sums->len; i++) {
        bytes_free(tally->limits[i][0].digits);
        bytes_free(tally->limits[i][1].digits);
    }
    for (Peak peak = 0; peak < PEAKS; peak++)
        bytes_free(tally->peaks[peak].bytes);
    g_hash_table_unref(tally->open);
    g_string_chunk_free(tally->keys);
    bytes_free(tally->key);
    bytes_free(tally->scratch);
    g_free(tally->limits);
    g_free(tally->entries);
    g_free(tally->totals);
    g_free(tally);
}

static bool write_entries(Tally *tally, GError **error)
{
    g_autoptr(GString) payload = g_string_new(NULL);
    for (guint i = 0; i < g_hash_table_size(tally->open); i++) {
        const Entry *entry = &tally->entries[i];
        const bool is_group = *entry->key == MEASURE_GROUP;
        payload->len = 0;
        bytes_add_varint(payload, is_group ? tally->graded : (uint64_t)entry->count);
        for (size_t k = 0; k < tally->width && is_group; k++)
            total_write(payload, &entry->totals[k]);
        if (!pile_add(tally->pile, entry->key, entry->key_length, payload->str, payload->len, error))
            return false;
    }
    forget_entries(tally);
    return true;
}

/* The entry for `tally->key`. There must be room for it. */
static Entry *find_entry(Tally *tally)
{
    Entry *entry = g_hash_table_lookup(tally->open, &(Entry){.key = tally->key->str, .key_length = tally->key->len});
    if (entry != NULL)
        return entry;
    const size_t position = g_hash_table_size(tally->open);
    entry = &tally->entries[position];
    *entry = (Entry){g_string_chunk_insert_len(tally->keys, tally->key->str, (gssize)tally->key->len), tally->key->len,
                     0, memset(&tally->totals[position * tally->width], 0, tally->width * sizeof(Total))};
    g_hash_table_add(tally->open, entry);
    return entry;
}

static GString *start_key(Tally *tally, char kind)
{
    tally->key->len = 0;
    return g_string_append_c(tally->key, kind);
}

static bool make_room(Tally *tally, GError **error)
{
    return g_hash_table_size(tally->open) + 1 + tally->width <= MAX_OPEN_ENTRIES || write_entries(tally, error);
}

static void add_value(Tally *tally, guint sum, const Canon *value, Total *total)
{
    Number parsed;
    const Number *number = value->kind == CANON_NUMBER ? &value->number : NULL;
    if (value->kind == CANON_TEXT && number_parse(value->data, value->length, false, tally->scratch, &parsed))
        number = &parsed;
    const Limit *limits = tally->limits[sum];
    if (value->kind == CANON_NULL) {
        total->left_out[LEFT_NULL]++;
    } else if (number == NULL || !number_is_finite(number)) {
        total->left_out[LEFT_NOT_FINITE]++;
        canon_write(start_key(tally, 0), value);
        total->not_finite_hash += pile_hash(tally->key->str, tally->key->len);
    } else if ((limits[0].given && number_compare(number, &limits[0].number) < 0) ||
               (limits[1].given && number_compare(number, &limits[1].number) > 0)) {
        total->left_out[LEFT_OUT_OF_RANGE]++;
    } else {
        total_add_number(total, number);
        if (tally->quantiles) {
            const double real = number_to_real(number);
            bytes_add_varint(start_key(tally, MEASURE_VALUE), sum);
            bytes_add(tally->key, &real, sizeof real);
            find_entry(tally)->count++;
        }
    }
}

/* Text in a column of numbers or times is a fault, not a peak. */
void tally_add_peak(Tally *tally, Peak peak, const Canon *value)
{
    Highest *highest = &tally->peaks[peak];
    if (value->kind == CANON_NULL || canon_compare(value, &highest->value) <= 0 ||
        (value->kind == CANON_TEXT &&
         plan_column(tally->plan, (size_t)highest->column)->comparison.kind > COMPARE_BINARY))
        return;
    highest->value = *value;
    if (value->kind < CANON_TEXT && (value->kind != CANON_NUMBER || value->number.form == NUMBER_SHORT))
        return;
    canon_write(g_string_truncate(highest->bytes, 0), value);
    highest->value = canon_take(&(const char *){highest->bytes->str});
}

bool tally_add_row(Tally *tally, const Canon *row, GError **error)
{
    const Plan *plan = tally->plan;
    for (Peak peak = 0; peak < PEAKS; peak++)
        if (tally->peaks[peak].column != NO_COLUMN)
            tally_add_peak(tally, peak, &row[tally->peaks[peak].column]);
    if (tally->width == 0)
        return true;
    if (!make_room(tally, error))
        return false;
    Entry *entry = tally->only_group;
    if (entry == NULL) {
        start_key(tally, MEASURE_GROUP);
        for (guint i = 0; i < plan->groups->len; i++)
            canon_write(tally->key, &row[g_array_index(plan->groups, size_t, i)]);
        entry = find_entry(tally);
        tally->only_group = plan->groups->len == 0 ? entry : NULL;
    }
    if (plan->sums->len == 0)
        entry->totals->units++;
    for (guint i = 0; i < plan->sums->len; i++)
        add_value(tally, i, &row[g_array_index(plan->sums, size_t, i)], &entry->totals[i]);
    return true;
}

bool tally_add_totals(Tally *tally, const GString *group, const Total *totals, GError **error)
{
    if (tally->width == 0)
        return true;
    if (!make_room(tally, error))
        return false;
    bytes_add(start_key(tally, MEASURE_GROUP), group->str, group->len);
    const Entry *entry = find_entry(tally);
    for (size_t i = 0; i < tally->width; i++)
        total_add(&entry->totals[i], &totals[i], 1);
    return true;
}

bool tally_finish(Tally *tally, GError **error)
{
    for (Peak peak = 0; peak < PEAKS; peak++) {
        GString *bytes = g_string_truncate(tally->scratch, 0);
        if (tally->peaks[peak].value.kind != CANON_NULL)
            canon_write(bytes, &tally->peaks[peak].value);
        const char key[] = {MEASURE_PEAK, (char)peak};
        if (bytes->len > 0 && !pile_add(tally->pile, key, sizeof key, bytes->str, bytes->len, error))
            return false;
    }
    return write_entries(tally, error) && pile_seal(tally->pile, error);
}
