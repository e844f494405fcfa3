#include "service/setup/sampling/cut.h"

#include "checks/db/sqlite/time_functions.h"
#include "checks/plan/delete_flag.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/row_lookup.h"
#include "service/setup/sampling/time_search.h"

/* A snapshot may be taken this long after its day has ended. */
enum { LOAD_HOURS = 6 };

typedef struct {
    int64_t start;
    int64_t end;
} TimeWindow;

static TimeWindow window_of(const TableSample *sample, const Cut *cut, guint age)
{
    Partition day = partition_add(sample->day, -(int64_t)age);
    day.wall += cut->shift;
    /* A column of days holds labels, whatever the zone. */
    GTimeZone *zone =
        cut->time && cut->time->own.unit != TIME_UNIT_SECOND ? sample->sides[SOURCE]->zone : sample->business_zone;
    return (TimeWindow){partition_start(day, zone), partition_end(day, zone)};
}

static bool is_within(TimeWindow window, int64_t seconds)
{
    return seconds >= window.start && seconds < window.end;
}

/* A row that has been updated since may have belonged. A rounded fraction may carry a copy over the edge. */
static bool pair_belongs(const TableSample *sample, const SourceTime *time, TimeWindow window, const SampledPair *pair,
                         bool *unknown)
{
    int64_t now = 0;
    int64_t synced = 0;
    const bool has_now = source_time_now(sample, time, pair->rows[SOURCE], &now);
    *unknown = *unknown || (time == sample->updated && !time->copy.column && has_now && now >= window.end);
    return (has_now && is_within(window, now)) ||
           (source_time_when_synced(sample, time, pair, &synced) && is_within(window, synced));
}

static bool pair_fits_cut(const TableSample *sample, const Cut *cut, TimeWindow window, const SampledPair *pair,
                          bool *unknown)
{
    if (cut->kind == CUT_NONE)
        return cut->shift == 0 ||
               pair_belongs(sample, sample->created,
                            (TimeWindow){INT64_MIN, window.end + LOAD_HOURS * SECONDS_PER_HOUR}, pair, unknown);
    if (cut->kind == CUT_TIME)
        return pair_belongs(sample, cut->time, window, pair, unknown);
    return pair_belongs(sample, cut->time, window, pair, unknown) ||
           pair_belongs(sample, sample->created, window, pair, unknown);
}

/* With no way to pair rows, a target's column of the same name stands for the source's. */
static void judge_unpaired(const TableSample *sample, Cut *cut)
{
    const gint copy = cut->kind == CUT_TIME ? sample->copies[cut->time->own.position] : NO_COPY;
    const GPtrArray *rows = sample->newest.rows;
    TimeColumn time;
    if (copy == NO_COPY || !time_column_detect(sample->sides[TARGET], (guint)copy, rows, &time))
        return;
    const TimeWindow window = window_of(sample, cut, 0);
    for (guint i = 0; i < rows->len; i++) {
        int64_t seconds = 0;
        cut->judged++;
        cut->outside += !time_column_read(&time, rows->pdata[i], sample->sides[TARGET]->zone, &seconds) ||
                        !is_within(window, seconds);
    }
}

static bool has_changed_after(const TableSample *sample, const SampledRow *row, int64_t end)
{
    int64_t seconds = 0;
    return sample->updated && source_time_now(sample, sample->updated, row, &seconds) && seconds >= end;
}

static void judge_by_sql(const TableSample *sample, Cut *cut)
{
    GPtrArray *rows = sampled_side_new_rows(sample->sides[TARGET]);
    const int64_t end = window_of(sample, cut, 0).end;
    for (guint i = 0; i < sample->pairs->len; i++) {
        const SampledPair *pair = sampled_pair(sample->pairs, i);
        if (pair->rows[TARGET]->age == 0 && !has_changed_after(sample, pair->rows[SOURCE], end))
            g_ptr_array_add(rows, (gpointer)pair->rows[TARGET]);
    }
    TableSample moved = *sample;
    moved.day.wall += cut->shift;
    g_auto(RowMatches) matches = rows_look_up(&moved, &sample->key, TARGET, rows,
                                              (SampleQuery){.condition = cut_condition(sample, cut), .optional = true});
    cut->judged = rows->len;
    cut->outside = rows->len - matches.pairs->len;
}

void cut_judge_target(const TableSample *sample, Cut *cut)
{
    cut->judged = cut->outside = 0;
    if (sample->pairs->len == 0) {
        judge_unpaired(sample, cut);
        return;
    }
    if (cut->kind == CUT_SQL) {
        judge_by_sql(sample, cut);
        return;
    }
    guint age = 0;
    TimeWindow window = window_of(sample, cut, age);
    for (guint i = 0; i < sample->pairs->len; i++) {
        const SampledPair *pair = sampled_pair(sample->pairs, i);
        if (pair->rows[TARGET]->age != age) {
            age = pair->rows[TARGET]->age;
            window = window_of(sample, cut, age);
        }
        bool unknown = false;
        const bool belongs = pair_fits_cut(sample, cut, window, pair, &unknown);
        cut->judged += belongs || !unknown;
        cut->outside += !belongs && !unknown;
    }
}

static const char *range_condition(const TableSample *sample, const TimeColumn *time)
{
    const char *name = sample_sql_name(sample, time->column);
    if (time->form == TIME_TYPED && time->column->type.dynamic) {
        GTimeZone *zone = sample->sides[SOURCE]->zone;
        g_autofree char *utc = time_functions_utc(name, zone, zone);
        g_autofree char *start = time_functions_utc("'{start}'", zone, zone);
        g_autofree char *end = time_functions_utc("'{end}'", zone, zone);
        return findings_text(sample->findings, "%s >= %s AND %s < %s", utc, start, utc, end);
    }
    if (time->form == TIME_TYPED)
        return findings_text(sample->findings, "%s >= '{start}' AND %s < '{end}'", name, name);
    const char *quote = type_is_number(&time->column->type) ? "" : "'";
    return findings_text(sample->findings, "%s >= %s{start:%s}%s AND %s < %s{end:%s}%s", name, quote, time->format,
                         quote, name, quote, time->format, quote);
}

const char *cut_condition(const TableSample *sample, const Cut *cut)
{
    if (cut->kind == CUT_SQL)
        return sample->hints->where;
    if (cut->kind == CUT_EITHER)
        return findings_text(sample->findings, "(%s OR %s)", range_condition(sample, &sample->created->own),
                             range_condition(sample, &cut->time->own));
    const bool is_spelled = cut->kind == CUT_TIME && cut->time->own.form == TIME_SPELLED;
    const TimeUnit unit = sample->day.grain == GRAIN_DAY ? TIME_UNIT_DAY : TIME_UNIT_HOUR;
    return is_spelled && cut->time->own.unit < unit ? range_condition(sample, &cut->time->own) : NULL;
}

PartitionColumn cut_partition_column(const Cut *cut)
{
    PartitionColumn column = time_column_partition(&cut->time->own);
    column.offset = cut->shift * G_TIME_SPAN_SECOND;
    return column;
}

const char *sample_join_conditions(const TableSample *sample, const char *first, const char *second)
{
    return first && second ? findings_text(sample->findings, "(%s) AND (%s)", first, second) : first ? first : second;
}

static bool can_search(const TableSample *sample, const Cut *cut)
{
    SampledSide *source = sample->sides[SOURCE];
    if (cut->kind == CUT_EITHER)
        return sampled_side_can_search(source, sample->created->own.column) &&
               sampled_side_can_search(source, cut->time->own.column);
    const gint hinted = sample_position(sample, SOURCE, sample->hints->cut_column);
    return sampled_side_can_search(source, cut->kind == CUT_TIME ? cut->time->own.column
                                           : cut->kind == CUT_SQL && hinted != NO_COPY
                                               ? sampled_column(source, (guint)hinted)
                                               : NULL);
}

/* Deleted rows may be too rare for the first rows to hold any. */
static void add_marked_rows(const TableSample *sample, SampleQuery query, GPtrArray *rows)
{
    SampledSide *source = sample->sides[SOURCE];
    const char *condition = query.condition;
    for (guint i = 0; i < sample_width(sample, SOURCE); i++) {
        const DbColumn *column = sampled_column(source, i);
        g_autofree char *marked = column_is_named(column, NAMED_DELETE_MARK) && !strpbrk(column->name, "{}")
                                      ? delete_flag_condition(sampled_relation(source), column)
                                      : NULL;
        if (!marked)
            continue;
        query.condition = sample_join_conditions(sample, condition, marked);
        query.limit = 4 * MIN_EVIDENCE;
        rows_add_new(sample, SOURCE, rows, sampled_side_read(source, &query).rows);
        return;
    }
}

static const SampledRow *middle_row(const TableSample *sample)
{
    guint newest = 0;
    while (newest < sample->pairs->len && sampled_pair(sample->pairs, newest)->rows[TARGET]->age == 0)
        newest++;
    return sampled_pair(sample->pairs, MIN(newest, SAMPLE_ROWS) / 2)->rows[SOURCE];
}

/* They may include rows that do not belong. With no index to search by, they are the neighbours of one that does. */
static const GPtrArray *read_source_rows(const TableSample *sample, const Cut *cut, const char *filter)
{
    SampledSide *source = sample->sides[SOURCE];
    const char *condition = cut_condition(sample, cut);
    if (sample->source_head.complete && !filter && (cut->kind != CUT_SQL || !condition))
        return sample->source_head.rows;
    GPtrArray *rows = sampled_side_new_rows(source);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(PartitionColumn));
    SampleQuery query = {.day = sample->day,
                         .condition = sample_join_conditions(sample, condition, filter),
                         .limit = SAMPLE_ROWS,
                         .optional = true};
    if (cut->kind == CUT_TIME && !condition) {
        const PartitionColumn column = cut_partition_column(cut);
        query.partition = g_array_append_val(columns, column);
    } else {
        query.day.wall += cut->shift;
    }
    const bool is_cheap = can_search(sample, cut);
    SampleResult first = cut->kind == CUT_NONE ? sample->source_head : (SampleResult){0};
    if ((is_cheap || cut->kind == CUT_NONE) && (query.partition || query.condition))
        first = sampled_side_read(source, &query);
    if (first.rows)
        g_ptr_array_extend(rows, first.rows, NULL, NULL);
    if (is_cheap && !first.complete)
        add_marked_rows(sample, query, rows);
    const DbColumn *key = sampled_column(source, sample->key.columns[SOURCE][0]);
    if (first.complete || cut->kind == CUT_SQL || !sampled_side_has_index_on(source, key))
        return rows;
    rows_add_onward(sample, rows, middle_row(sample), filter);
    query.order = key;
    query.descending = true;
    if (cut->kind == CUT_NONE)
        rows_add_new(sample, SOURCE, rows, sampled_side_read(source, &query).rows);
    return rows;
}

/* The time from which the target cannot have a row. With no partitions, that is just after its newest. */
static int64_t end_of_load(const TableSample *sample, const Cut *cut)
{
    const SourceTime *time = sample->updated ? sample->updated : sample->created;
    if (sample->partition || sample->holds_one_day)
        return window_of(sample, cut, 0).end;
    if (!time)
        return INT64_MAX;
    int64_t newest = partition_start(partition_add(sample->day, 1), sample->business_zone) - 1;
    for (guint i = 0; i < sample->pairs->len; i++) {
        int64_t seconds = 0;
        if (source_time_when_synced(sample, time, sampled_pair(sample->pairs, i), &seconds))
            newest = MAX(newest, seconds);
    }
    return newest + 1;
}

static bool holds(const TableSample *sample, const SourceTime *time, TimeWindow window, const SampledRow *row)
{
    int64_t seconds = 0;
    return source_time_now(sample, time, row, &seconds) && is_within(window, seconds);
}

static bool row_belongs(const TableSample *sample, const Cut *cut, TimeWindow window, const SampledRow *row)
{
    const SourceTime *first_time = sample->created ? sample->created : sample->updated;
    switch (cut->kind) {
    case CUT_TIME:
        return holds(sample, cut->time, window, row);
    case CUT_EITHER:
        return holds(sample, sample->created, window, row) || holds(sample, cut->time, window, row);
    case CUT_NONE:
        return !first_time || !holds(sample, first_time, (TimeWindow){window.end, INT64_MAX}, row);
    default:
        return true;
    }
}

/* The source's rows that the target has, but for those that may have been marked since. */
static GPtrArray *list_present(const TableSample *sample, const GArray *found, int64_t end)
{
    GPtrArray *rows = sampled_side_new_rows(sample->sides[SOURCE]);
    const GArray *const lists[] = {found, sample->pairs};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        GPtrArray *more = sampled_side_new_rows(sample->sides[SOURCE]);
        for (guint i = 0; i < lists[list]->len; i++)
            if (!has_changed_after(sample, sampled_pair(lists[list], i)->rows[SOURCE], end))
                g_ptr_array_add(more, (gpointer)sampled_pair(lists[list], i)->rows[SOURCE]);
        rows_add_new(sample, SOURCE, rows, more);
    }
    return rows;
}

static RowMatches look_for_source_rows(const TableSample *sample, const Cut *cut, const char *filter)
{
    const GPtrArray *read = read_source_rows(sample, cut, filter);
    const TimeWindow window = {window_of(sample, cut, 0).start, end_of_load(sample, cut)};
    GPtrArray *rows = sampled_side_new_rows(sample->sides[SOURCE]);
    for (guint i = 0; i < read->len; i++)
        if (row_belongs(sample, cut, window, read->pdata[i]))
            g_ptr_array_add(rows, read->pdata[i]);
    return rows_look_up(sample, &sample->key, SOURCE, rows, (SampleQuery){.optional = true});
}

/* A small day may hold too few deleted rows to show a filter. */
static void add_day_before(const TableSample *sample, const Cut *cut, const char *filter, RowMatches *matches)
{
    if (cut->kind != CUT_TIME || sample->newest.rows->len >= SIDE_SAMPLE_ROWS || sample->earlier->len == 0 ||
        sampled_row(sample->earlier, 0)->age != 1)
        return;
    TableSample before = *sample;
    before.day = partition_add(sample->day, -1);
    before.newest.complete = false;
    g_auto(RowMatches) more = look_for_source_rows(&before, cut, filter);
    g_array_append_vals(matches->pairs, more.pairs->data, more.pairs->len);
    g_ptr_array_extend(matches->absent, more.absent, NULL, NULL);
}

void cut_judge_source(const TableSample *sample, Cut *cut, const char *filter)
{
    if (sample->pairs->len == 0)
        return;
    g_auto(RowMatches) matches = look_for_source_rows(sample, cut, filter);
    add_day_before(sample, cut, filter, &matches);
    const GPtrArray *present = list_present(sample, matches.pairs, end_of_load(sample, cut));
    cut->mark = delete_mark_find(sample, SOURCE, matches.absent, present);
    cut->second_mark = delete_mark_find_second(sample, &cut->mark, present);
    cut->absent = matches.absent->len - (cut->mark.is_certain ? cut->mark.absent : 0) - cut->second_mark.absent;
    cut->sought = matches.pairs->len + cut->absent;
    cut->repeated = matches.repeated;
}
