/* Both tables' values become records, which spill to disk past the budget, and are brought together by value. */
#include "checks/rules/references.h"

#include "checks/match/value_list.h"
#include "checks/scan/group_by_key.h"

enum { MAX_SAMPLED_VALUES = 1000, PARENT = SOURCE, CHILD = TARGET };

OrphanSample orphan_sample_new(void)
{
    return (OrphanSample){.values =
                              g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
}

void orphan_sample_clear(OrphanSample *sample)
{
    g_clear_pointer(&sample->values, g_hash_table_unref);
}

typedef struct {
    const GArray *columns;
    HashPartitions *output;
    GString *values;
} ValueWriter;

static void *writer_begin(const void *columns, G_GNUC_UNUSED Side side, G_GNUC_UNUSED const Relation *relation,
                          HashPartitions *output)
{
    const ValueWriter writer = {.columns = columns, .output = output, .values = g_string_new(NULL)};
    return g_memdup2(&writer, sizeof writer);
}

static bool writer_add(void *state, const ObservedRow *row, GError **error)
{
    const ValueWriter *writer = state;
    writer->values->len = 0;
    if (!observed_row_write(writer->values, row, writer->columns))
        return true;
    return hash_partitions_add(writer->output, writer->values->str, writer->values->len, row->key, row->key_length,
                               error);
}

static void writer_free(void *state)
{
    bytes_free(((ValueWriter *)state)->values);
    g_free(state);
}

typedef struct {
    const GroupedColumns *table;
    const OrphanSample *sample;
} ValueLookup;

/* By the first column. The rest is tested as the rows arrive. */
static void narrow_to_sample(const void *context, Side side, const Relation *relation, Sql *conditions)
{
    const ValueLookup *lookup = context;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) tuples = g_hash_table_get_keys(lookup->sample->values);
    for (const GList *tuple = tuples; tuple != NULL; tuple = tuple->next) {
        const char *at = g_bytes_get_data(tuple->data, NULL);
        const CanonicalValue first = canonical_take(&at);
        g_ptr_array_add(values, g_memdup2(&first, sizeof first));
    }
    const size_t column = g_array_index(lookup->table->columns, size_t, 0);
    const Input *input = relation_input(relation, column);
    g_autoptr(Codec) codec = codec_new(&plan_column(lookup->table->reader.plan, column)->comparison, side,
                                       &input->column->type, relation->zone);
    sql_and(conditions);
    sql_append_one_of(conditions, input, codec, values);
}

typedef struct {
    RuleTally *tally;
    OrphanSample *found;        /* or NULL */
    const OrphanSample *sought; /* if not NULL, only its values count */
    RuleTally of_value;         /* the children of a value that has shown no parent so far */
    bool has_parent;
} OrphanSearch;

static void add_orphans(OrphanSearch *search, const KeyedRecord *record)
{
    g_autoptr(GBytes) value = g_bytes_new(record->key, record->key_length);
    if (search->sought != NULL && !g_hash_table_contains(search->sought->values, value))
        return;
    if (search->found != NULL && g_hash_table_size(search->found->values) < MAX_SAMPLED_VALUES) {
        g_hash_table_add(search->found->values, g_bytes_ref(value));
        search->found->rows += search->of_value.rows;
    }
    rule_tally_absorb(search->tally, &search->of_value);
}

/* A parent's record has no payload, and is the source's, so it comes before its children's. */
static bool take_value(void *state, const KeyedRecord *records, size_t count, bool last, G_GNUC_UNUSED GError **error)
{
    OrphanSearch *search = state;
    for (size_t i = 0; i < count && !search->has_parent; i++) {
        search->has_parent = records[i].side == (Side)PARENT;
        if (search->has_parent)
            break;
        search->of_value.rows++;
        rule_tally_add_key(&search->of_value, records[i].payload, records[i].payload_length);
    }
    if (!last)
        return true;
    if (!search->has_parent) {
        add_orphans(search, records);
        rule_tally_clear(&search->of_value);
        search->of_value = rule_tally_new();
    }
    search->has_parent = false;
    return true;
}

/* `expected_rows` is by PARENT and CHILD. */
static bool search_tables(const ReferencePlan *plan, OrphanSearch *search, const int64_t expected_rows[SIDES],
                          GError **error)
{
    const GroupedColumns *const tables[SIDES] = {[PARENT] = &plan->parent, [CHILD] = &plan->child};
    g_autoptr(Spill) spill = spill_new(plan->child.reader.budget);
    SideScan scans[SIDES] = {0};
    bool ok = true;
    for (size_t i = 0; i < SIDES && ok; i++) {
        const RuleReader *reader = &tables[i]->reader;
        const RowObserver observer = {
            .begin = writer_begin, .add = writer_add, .free = writer_free, .context = tables[i]->columns};
        const ValueLookup lookup = {.table = tables[i], .sample = search->sought};
        const Pass narrowing = {.narrow = search->sought != NULL ? narrow_to_sample : NULL, .context = &lookup};
        scans[i] = side_scan_empty(reader->plan, reader->side, spill);
        ok = rule_reader_scan(reader, &observer, &narrowing, expected_rows[i], &scans[i], error);
    }
    search->of_value = rule_tally_new();
    HashPartitions *const records[SIDES] = {scans[PARENT].output.observed, scans[CHILD].output.observed};
    if (ok)
        ok = group_by_key(records, take_value, (void *[]){search}, 1, error);
    rule_tally_clear(&search->of_value);
    for (size_t i = 0; i < SIDES; i++)
        side_scan_clear(&scans[i]);
    return ok;
}

bool references_find_orphans(const ReferencePlan *plan, RuleTally *tally, OrphanSample *sample, GError **error)
{
    int64_t counted = COUNT_UNKNOWN;
    if (!cluster_count_failing(&plan->child, &plan->parent, &counted, error))
        return false;
    const RuleReader *const readers[SIDES] = {[PARENT] = &plan->parent.reader, [CHILD] = &plan->child.reader};
    int64_t rows[SIDES] = {COUNT_UNKNOWN, COUNT_UNKNOWN};
    bool fetches = counted != 0;
    for (size_t i = 0; i < SIDES && fetches; i++) {
        if (rule_reader_is_limited(readers[i]) && !rule_reader_count_rows(readers[i], &rows[i], error))
            return false;
        fetches = rule_reader_check_limit(readers[i], rows[i], counted == COUNT_UNKNOWN ? error : NULL);
    }
    tally->known = true;
    if (fetches)
        return search_tables(plan, &(OrphanSearch){.tally = tally, .found = sample}, rows, error);
    tally->rows = counted;
    return counted != COUNT_UNKNOWN;
}

bool references_count_at_source(const ReferencePlan *source_plan, const OrphanSample *sample, int64_t *rows,
                                GError **error)
{
    g_auto(RuleTally) tally = rule_tally_new();
    const bool ok = search_tables(source_plan, &(OrphanSearch){.tally = &tally, .sought = sample},
                                  (const int64_t[]){COUNT_UNKNOWN, COUNT_UNKNOWN}, error);
    *rows = tally.rows;
    return ok;
}
