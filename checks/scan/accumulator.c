#include "checks/scan/accumulator.h"

/* Past either limit, the entries are written out as partial results, and the table starts empty again. */
enum { MAX_OPEN_ENTRIES = 8192, MAX_OPEN_TOTALS = 65536, SLOTS_PER_ENTRY = 2 };

typedef struct {
    const char *key;
    size_t key_length;
    int64_t count;
    Total *totals;
} OpenEntry;

typedef struct {
    bool given;
    Number number;
    GString *digits;
} RangeLimit;

typedef struct {
    ssize_t column;
    GString *bytes; /* what `value` points to, if anything */
    CanonicalValue value;
} HighestValue;

struct Accumulator {
    const Plan *plan;
    HashPartitions *output;
    bool graded;
    bool quantiles;
    size_t width;
    OpenEntry *entries;
    size_t entry_count;
    OpenEntry **slots; /* an open-addressing table: each row needs a lookup, and GHashTable's calls cost more */
    size_t slot_count; /* a power of two */
    Total *totals;     /* `width` for each open group */
    size_t group_count;
    OpenEntry *only_group; /* where there is no group_by */
    GStringChunk *keys;
    GString *key;
    GString *scratch;
    RangeLimit (*limits)[2];
    HighestValue watermarks[WATERMARKS];
};

ssize_t accumulator_watermark_column(const Plan *plan, Watermark watermark)
{
    ssize_t column = watermark == WATERMARK_UPDATED ? plan->updated : plan->event_time;
    if (watermark == WATERMARK_KEY) {
        const Comparison *key = plan->role_end[ROLE_KEY] == 1 ? &plan_column(plan, 0)->comparison : NULL;
        const bool integer = key != NULL && key->kind == COMPARE_NUMBER &&
                             (key->types[SOURCE]->kind == TYPE_INTEGER || key->types[TARGET]->kind == TYPE_INTEGER ||
                              key->types[SOURCE]->scale == 0);
        column = integer ? 0 : NO_COLUMN;
    }
    return column < (ssize_t)plan->role_end[ROLE_MEASURED] ? column : NO_COLUMN;
}

static bool has_column(const GArray *columns, size_t column)
{
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, size_t, i) == column)
            return true;
    return false;
}

bool accumulator_keeps_values(const Plan *plan, size_t column)
{
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++)
        if (accumulator_watermark_column(plan, watermark) == (ssize_t)column)
            return true;
    return has_column(plan->sums, column) || has_column(plan->groups, column);
}

GArray *accumulator_kept_columns(const Plan *plan)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++)
        if (accumulator_keeps_values(plan, i))
            g_array_append_val(columns, i);
    return columns;
}

size_t accumulator_width(const Plan *plan)
{
    return MAX(plan->sums->len, plan->groups->len > 0);
}

bool accumulator_wants_quantiles(const Plan *plan)
{
    return plan->sums->len > 0 && plan->spec->quantiles != NULL && *plan->spec->quantiles != NULL;
}

static RangeLimit limit_of(const char *text)
{
    RangeLimit limit = {.digits = g_string_new(NULL)};
    limit.given = text != NULL && number_parse(text, strlen(text), true, limit.digits, &limit.number);
    return limit;
}

Accumulator *accumulator_new(const Plan *plan, HashPartitions *output, bool graded)
{
    Accumulator *accumulator = g_new(Accumulator, 1);
    *accumulator = (Accumulator){.plan = plan,
                                 .output = output,
                                 .graded = graded,
                                 .quantiles = !graded && accumulator_wants_quantiles(plan),
                                 .width = accumulator_width(plan),
                                 .keys = g_string_chunk_new(4096),
                                 .key = g_string_new(NULL),
                                 .scratch = g_string_new(NULL),
                                 .limits = g_malloc_n(plan->sums->len, sizeof *accumulator->limits)};
    const size_t most = plan->groups->len > 0 || accumulator->quantiles ? MAX_OPEN_ENTRIES : 1;
    accumulator->entries = g_new(OpenEntry, most);
    accumulator->slot_count = SLOTS_PER_ENTRY * most;
    accumulator->slots = g_new0(OpenEntry *, accumulator->slot_count);
    accumulator->totals = g_new(Total, (plan->groups->len > 0 ? most : 1) * accumulator->width);
    for (guint i = 0; i < plan->sums->len; i++) {
        const ColumnRule *rule = &plan_column(plan, g_array_index(plan->sums, size_t, i))->mapping->rule;
        accumulator->limits[i][0] = limit_of(rule->min);
        accumulator->limits[i][1] = limit_of(rule->max);
    }
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++)
        accumulator->watermarks[watermark] = (HighestValue){
            .column = graded ? NO_COLUMN : accumulator_watermark_column(plan, watermark), .bytes = g_string_new(NULL)};
    return accumulator;
}

static void forget_entries(Accumulator *accumulator)
{
    for (size_t i = 0; i < accumulator->group_count * accumulator->width; i++)
        total_clear(&accumulator->totals[i]);
    memset(accumulator->slots, 0, accumulator->slot_count * sizeof(OpenEntry *));
    accumulator->entry_count = 0;
    accumulator->group_count = 0;
    g_string_chunk_clear(accumulator->keys);
    accumulator->only_group = NULL;
}

void accumulator_free(Accumulator *accumulator)
{
    if (accumulator == NULL)
        return;
    forget_entries(accumulator);
    for (guint i = 0; i < accumulator->plan->sums->len; i++) {
        bytes_free(accumulator->limits[i][0].digits);
        bytes_free(accumulator->limits[i][1].digits);
    }
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++)
        bytes_free(accumulator->watermarks[watermark].bytes);
    g_free(accumulator->slots);
    g_string_chunk_free(accumulator->keys);
    bytes_free(accumulator->key);
    bytes_free(accumulator->scratch);
    g_free(accumulator->limits);
    g_free(accumulator->entries);
    g_free(accumulator->totals);
    g_free(accumulator);
}

static bool write_entries(Accumulator *accumulator, GError **error)
{
    g_autoptr(GString) payload = g_string_new(NULL);
    for (size_t i = 0; i < accumulator->entry_count; i++) {
        const OpenEntry *entry = &accumulator->entries[i];
        const bool is_group = *entry->key == MEASURE_GROUP;
        payload->len = 0;
        bytes_add_varint(payload, is_group ? accumulator->graded : (uint64_t)entry->count);
        for (size_t k = 0; k < accumulator->width && is_group; k++)
            total_write(payload, &entry->totals[k]);
        if (!hash_partitions_add(accumulator->output, entry->key, entry->key_length, payload->str, payload->len, error))
            return false;
    }
    forget_entries(accumulator);
    return true;
}

/* The entry for `accumulator->key`, added if it is new. There must be room for it. */
static OpenEntry *find_entry(Accumulator *accumulator)
{
    const GString *key = accumulator->key;
    const size_t mask = accumulator->slot_count - 1;
    size_t slot = hash_bytes(key->str, key->len) & mask;
    for (OpenEntry *found = NULL; (found = accumulator->slots[slot]) != NULL; slot = (slot + 1) & mask)
        if (found->key_length == key->len && memcmp(found->key, key->str, key->len) == 0)
            return found;
    const size_t position = accumulator->entry_count++;
    OpenEntry *entry = &accumulator->entries[position];
    *entry = (OpenEntry){.key = g_string_chunk_insert_len(accumulator->keys, key->str, (gssize)key->len),
                         .key_length = key->len};
    if (*entry->key == MEASURE_GROUP)
        entry->totals = memset(&accumulator->totals[accumulator->group_count++ * accumulator->width], 0,
                               accumulator->width * sizeof(Total));
    accumulator->slots[slot] = entry;
    return entry;
}

static GString *start_key(Accumulator *accumulator, char kind)
{
    accumulator->key->len = 0;
    return g_string_append_c(accumulator->key, kind);
}

static bool make_room(Accumulator *accumulator, GError **error)
{
    if (accumulator->entry_count + 1 + accumulator->width <= MAX_OPEN_ENTRIES &&
        accumulator->group_count * accumulator->width < MAX_OPEN_TOTALS)
        return true;
    return write_entries(accumulator, error);
}

static void add_value(Accumulator *accumulator, guint sum, const CanonicalValue *value, Total *total)
{
    Number parsed;
    const Number *number = value->kind == CANONICAL_NUMBER ? &value->number : NULL;
    if (value->kind == CANONICAL_TEXT && number_parse(value->data, value->length, false, accumulator->scratch, &parsed))
        number = &parsed;
    const RangeLimit *limits = accumulator->limits[sum];
    if (value->kind == CANONICAL_NULL) {
        total->left_out[LEFT_NULL]++;
    } else if (number == NULL || !number_is_finite(number)) {
        total->left_out[LEFT_NOT_FINITE]++;
        canonical_write(start_key(accumulator, 0), value);
        total->not_finite_hash += hash_bytes(accumulator->key->str, accumulator->key->len);
    } else if ((limits[0].given && number_compare(number, &limits[0].number) < 0) ||
               (limits[1].given && number_compare(number, &limits[1].number) > 0)) {
        total->left_out[LEFT_OUT_OF_RANGE]++;
    } else {
        total_add_number(total, number);
        if (accumulator->quantiles) {
            const double real = number_to_real(number);
            bytes_add_varint(start_key(accumulator, MEASURE_VALUE), sum);
            bytes_add(accumulator->key, &real, sizeof real);
            find_entry(accumulator)->count++;
        }
    }
}

static bool is_short_integer(const CanonicalValue *value)
{
    return value->kind == CANONICAL_NUMBER && value->number.form == NUMBER_SHORT && value->number.exponent == 0;
}

/* Text in a column of numbers or times is bad data, and does not raise the watermark. */
void accumulator_add_watermark(Accumulator *accumulator, Watermark watermark, const CanonicalValue *value)
{
    HighestValue *highest = &accumulator->watermarks[watermark];
    if (is_short_integer(value) && is_short_integer(&highest->value)) { /* as most keys are */
        highest->value.number.units = MAX(highest->value.number.units, value->number.units);
        return;
    }
    if (value->kind == CANONICAL_NULL || canonical_compare(value, &highest->value) <= 0 ||
        (value->kind == CANONICAL_TEXT &&
         plan_column(accumulator->plan, (size_t)highest->column)->comparison.kind > COMPARE_BINARY))
        return;
    highest->value = *value;
    if (value->kind < CANONICAL_TEXT && (value->kind != CANONICAL_NUMBER || value->number.form == NUMBER_SHORT))
        return;
    canonical_write(g_string_truncate(highest->bytes, 0), value);
    highest->value = canonical_take(&(const char *){highest->bytes->str});
}

bool accumulator_add_row(Accumulator *accumulator, const CanonicalValue *row, GError **error)
{
    const Plan *plan = accumulator->plan;
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++)
        if (accumulator->watermarks[watermark].column != NO_COLUMN)
            accumulator_add_watermark(accumulator, watermark, &row[accumulator->watermarks[watermark].column]);
    if (accumulator->width == 0)
        return true;
    if (!make_room(accumulator, error))
        return false;
    OpenEntry *entry = accumulator->only_group;
    if (entry == NULL) {
        start_key(accumulator, MEASURE_GROUP);
        for (guint i = 0; i < plan->groups->len; i++)
            canonical_write(accumulator->key, &row[g_array_index(plan->groups, size_t, i)]);
        entry = find_entry(accumulator);
        accumulator->only_group = plan->groups->len == 0 ? entry : NULL;
    }
    if (plan->sums->len == 0)
        entry->totals->units++;
    for (guint i = 0; i < plan->sums->len; i++)
        add_value(accumulator, i, &row[g_array_index(plan->sums, size_t, i)], &entry->totals[i]);
    return true;
}

bool accumulator_add_totals(Accumulator *accumulator, const GString *group, const Total *totals, GError **error)
{
    if (accumulator->width == 0)
        return true;
    if (!make_room(accumulator, error))
        return false;
    bytes_add(start_key(accumulator, MEASURE_GROUP), group->str, group->len);
    const OpenEntry *entry = find_entry(accumulator);
    for (size_t i = 0; i < accumulator->width; i++)
        total_add(&entry->totals[i], &totals[i], 1);
    return true;
}

bool accumulator_finish(Accumulator *accumulator, GError **error)
{
    for (Watermark watermark = 0; watermark < WATERMARKS; watermark++) {
        GString *bytes = g_string_truncate(accumulator->scratch, 0);
        if (accumulator->watermarks[watermark].value.kind != CANONICAL_NULL)
            canonical_write(bytes, &accumulator->watermarks[watermark].value);
        const char key[] = {MEASURE_WATERMARK, (char)watermark};
        if (bytes->len > 0 && !hash_partitions_add(accumulator->output, key, sizeof key, bytes->str, bytes->len, error))
            return false;
    }
    if (!write_entries(accumulator, error))
        return false;
    return hash_partitions_seal(accumulator->output, error);
}
