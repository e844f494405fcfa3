#include "service/setup/sampling/inference.h"

#include "checks/model/placeholders.h"
#include "checks/plan/table_lookup.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/column_search.h"
#include "service/setup/sampling/cut_search.h"
#include "service/setup/sampling/key_search.h"
#include "service/setup/sampling/listed_partitions.h"
#include "service/setup/sampling/time_search.h"
#include "service/setup/sampling/transform_search.h"

typedef struct {
    TableSample blank; /* what every attempt starts from */
    SampleResult target_head;
    const PartitionCandidate *listed; /* by which the catalog says that the target is stored; or NULL */
    GPtrArray *attempts;              /* Findings */
    bool tries_one_day;
} Inference;

typedef struct {
    Findings *findings;
    bool is_borne_out;
    bool is_complete;
    bool has_rows;
    bool has_earlier_rows;
    bool is_a_copy; /* the partition column only copies one of the source's */
    bool is_alone;  /* a snapshot, with no partition before it */
} Attempt;

static bool has_dated_sql(const TableSample *sample)
{
    const TableSpec *spec = sample->sides[SOURCE]->spec;
    return placeholders_name_a_date(spec->side[SOURCE].query) || placeholders_name_a_date(spec->side[TARGET].where);
}

static SampleResult read_head(const TableSample *sample, Side side)
{
    return sampled_side_read(sample->sides[side], &(SampleQuery){.day = sample->day, .limit = SAMPLE_ROWS});
}

static SampleResult read_partition(const Inference *inference, const TableSample *sample,
                                   const PartitionCandidate *candidate, Partition day, guint limit)
{
    SampledSide *target = sample->sides[TARGET];
    if (!inference->target_head.complete || has_dated_sql(sample))
        return sampled_side_read(target, &(SampleQuery){.partition = sample->partition, .day = day, .limit = limit});
    const GPtrArray *all = inference->target_head.rows;
    SampleResult result = {.rows = sampled_side_new_rows(target), .complete = true};
    for (guint i = 0; i < all->len; i++) {
        Partition own;
        if (partition_of_row(sample, candidate, all->pdata[i], &own) && own.wall == day.wall)
            g_ptr_array_add(result.rows, all->pdata[i]);
    }
    return result;
}

static void set_age(const GPtrArray *rows, guint age)
{
    for (guint i = 0; i < rows->len; i++)
        ((SampledRow *)rows->pdata[i])->age = age;
}

/* Always the partition before, and more of them while there are few rows to judge by. */
static GPtrArray *read_earlier(const Inference *inference, const TableSample *sample,
                               const PartitionCandidate *candidate)
{
    enum { ENOUGH_ROWS = 40, MAX_AGE = 14, MAX_EMPTY_PARTITIONS = 2 };
    GPtrArray *all = sampled_side_new_rows(sample->sides[TARGET]);
    if (!candidate || sample->newest.rows->len == 0 || has_dated_sql(sample))
        return all;
    for (guint age = 1, empty = 0; age <= MAX_AGE && empty < MAX_EMPTY_PARTITIONS; age++) {
        GPtrArray *rows =
            read_partition(inference, sample, candidate, partition_add(sample->day, -(int64_t)age), SIDE_SAMPLE_ROWS)
                .rows;
        set_age(rows, age);
        g_ptr_array_extend(all, rows, NULL, NULL);
        empty = rows->len > 0 ? 0 : empty + 1;
        if (sample->newest.rows->len + all->len >= ENOUGH_ROWS)
            break;
    }
    return all;
}

static void read_rows(const Inference *inference, TableSample *sample, const PartitionCandidate *candidate)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        sampled_side_move_to(sample->sides[side], sample->day);
        sample->sides[side]->zone = sampled_relation(sample->sides[side])->zone;
    }
    if (has_dated_sql(sample))
        sample->source_head = read_head(sample, SOURCE);
    sample->newest =
        candidate ? read_partition(inference, sample, candidate, sample->day, SAMPLE_ROWS) : inference->target_head;
    sample->earlier = read_earlier(inference, sample, candidate);
    set_age(sample->newest.rows, 0);
}

/* `candidate` is NULL for the whole target. */
static Attempt attempt_with(Inference *inference, const PartitionCandidate *candidate, Partition day)
{
    TableSample sample = inference->blank;
    g_autoptr(GArray) partition = g_array_new(false, false, sizeof(PartitionColumn));
    g_autoptr(GArray) pairs = sample.pairs = g_array_new(false, false, sizeof(SampledPair));
    g_autoptr(GArray) times = sample.times = g_array_new(false, false, sizeof(SourceTime));
    sample.orphans = sampled_side_new_rows(sample.sides[TARGET]);
    sample.findings = findings_new(sample.sides[SOURCE]->table);
    g_ptr_array_add(inference->attempts, sample.findings);
    sample.day = day;
    if (candidate) {
        const PartitionColumn column = time_column_partition(&candidate->time);
        sample.partition = g_array_append_val(partition, column);
    }
    read_rows(inference, &sample, candidate);

    sample_pair_by_name(&sample);
    sample_find_key(&sample);
    sample_pair_by_value(&sample);
    sample_find_times(&sample);
    sample_find_row_times(&sample);
    sample_pair_by_value(&sample);
    const bool has_rows = sample.newest.rows->len > 0;
    if (has_rows && pairs->len == 0)
        FINDINGS_DOUBT(sample.findings, "%s, so its columns and filters are untested",
                       sample.source_head.complete || sampled_side_can_search(sample.sides[SOURCE], NULL) ||
                               sample.sides[SOURCE]->table->indexes->len > 0
                           ? "no row of the target could be found in the source"
                           : "the source is large and has no index");
    if (inference->tries_one_day)
        sample_take_for_one_day(&sample);
    const CutOutcome cut = sample_find_cut(&sample);
    sample_find_transforms(&sample);
    sample_report_columns(&sample);
    return (Attempt){.findings = sample.findings,
                     .is_borne_out = cut.is_borne_out,
                     .is_complete = cut.is_complete,
                     .has_rows = has_rows,
                     .has_earlier_rows = sample.earlier->len > 0,
                     .is_a_copy = candidate && sample_origin(&sample, candidate->time.position) != NO_COPY,
                     .is_alone = !cut.is_by_time && sample.earlier->len == 0};
}

/* The last partition that has ended, if it has rows; else the newest before it; else one that has not ended. */
static Partition choose_day(const Inference *inference, const PartitionCandidate *candidate, bool *has_ended)
{
    const TableSample *sample = &inference->blank;
    const Partition limit = partition_last_ended(candidate->grain, sample->business_zone);
    const GPtrArray *head = inference->target_head.rows;
    Partition ended = {.wall = INT64_MIN};
    Partition open = limit;
    for (guint i = 0; i < head->len; i++) {
        Partition day;
        if (!partition_of_row(sample, candidate, head->pdata[i], &day))
            continue;
        if (day.wall > limit.wall)
            open = open.wall == limit.wall || day.wall < open.wall ? day : open;
        else if (day.wall > ended.wall)
            ended = day;
    }
    if (!inference->listed && !inference->target_head.complete && head->len > 0 && ended.wall != limit.wall) {
        g_autoptr(GArray) columns = g_array_new(false, false, sizeof(PartitionColumn));
        const PartitionColumn column = time_column_partition(&candidate->time);
        const SampleQuery probe = {.partition = g_array_append_val(columns, column), .day = limit, .limit = 1};
        Partition newest = limit;
        if (sampled_side_read(sample->sides[TARGET], &probe).rows->len > 0 ||
            partition_find_newest(sample, candidate, limit, &newest))
            ended = newest;
    }
    *has_ended = ended.wall != INT64_MIN;
    return *has_ended ? ended : open;
}

static bool is_in_key(const SampledSide *target, const DbColumn *column)
{
    const DbIndex *key = catalog_key(target->table);
    return key && g_ptr_array_find_with_equal_func(key->columns, column->name, g_str_equal, NULL);
}

static bool has_unexplained_column(const Findings *findings)
{
    for (guint i = 0; i < findings->columns->len; i++)
        if (findings_column(findings, i)->unexplained)
            return true;
    return false;
}

/* A column that has a copy or a rule only in the partition before; or NULL. */
static const char *find_lapse(const Findings *newest, const Findings *before)
{
    for (guint i = 0; i < newest->columns->len; i++) {
        const ColumnFinding *now = findings_column(newest, i);
        const ColumnFinding *then = findings_column(before, i);
        if (now->unexplained && !then->unexplained && !then->ignored &&
            (now->ignored || then->rule.target || !column_finding_is_plain(then)))
            return now->source->name;
    }
    return NULL;
}

/* The newest partition may be only half loaded, or lack what the sync has done to a column until then. */
static Attempt attempt_newest_or_before(Inference *inference, const PartitionCandidate *candidate, Partition day)
{
    const Attempt newest = attempt_with(inference, candidate, day);
    const bool is_in_doubt = newest.is_borne_out ? newest.has_earlier_rows && has_unexplained_column(newest.findings)
                                                 : newest.has_rows && !newest.is_alone;
    if (!is_in_doubt)
        return newest;
    const Attempt before = attempt_with(inference, candidate, partition_add(day, -1));
    const char *lapse = newest.is_borne_out ? find_lapse(newest.findings, before.findings) : NULL;
    if (!before.is_borne_out || (newest.is_borne_out && !lapse))
        return newest;
    if (lapse)
        FINDINGS_DOUBT(before.findings, "%s does not fit in the newest partition, so this is from the one before",
                       lapse);
    else
        FINDINGS_DOUBT(before.findings, "the newest partition does not fit, so this is from the one before");
    return before;
}

/* `*is_sure` is false if the whole target deserves a try first. */
static Attempt attempt_partition(Inference *inference, const PartitionCandidate *candidate, bool *is_sure)
{
    bool has_ended = false;
    const Partition day = choose_day(inference, candidate, &has_ended);
    Attempt attempt = attempt_newest_or_before(inference, candidate, day);
    *is_sure = candidate->sign <= PARTITION_BY_NAME;
    if (*is_sure)
        return attempt;
    const DbColumn *column = candidate->time.column;
    const bool may_be_a_stamp = attempt.is_alone && !is_in_key(inference->blank.sides[TARGET], column);
    attempt.is_borne_out = attempt.is_borne_out && attempt.findings->paired_rows >= MIN_EVIDENCE;
    *is_sure = !attempt.is_a_copy && !(may_be_a_stamp && (!has_ended || column_is_named(column, NAMED_LOAD_TIME)));
    if (may_be_a_stamp)
        FINDINGS_DOUBT(attempt.findings, "%s holds one day; if it only dates the load, remove the partition",
                       column->name);
    return attempt;
}

/* A target that keeps only some days begins with a whole one. One that has lost its first rows seldom does. */
static bool begins_with_a_whole_day(Inference *inference, const PartitionCandidate *candidate)
{
    Partition oldest;
    return partition_find_oldest(&inference->blank, candidate, &oldest) &&
           attempt_with(inference, candidate, oldest).is_complete;
}

static Findings *choose_findings(Inference *inference)
{
    if (inference->listed) {
        bool is_sure = false;
        return attempt_partition(inference, inference->listed, &is_sure).findings;
    }
    const TableSample *blank = &inference->blank;
    g_autoptr(GArray) candidates = partition_candidates(blank, inference->target_head.rows);
    Findings *named = NULL;
    Findings *second_best = NULL;
    guint next = 0;
    for (; next < candidates->len; next++) {
        const PartitionCandidate *candidate = &g_array_index(candidates, PartitionCandidate, next);
        if (candidate->sign == PARTITION_BY_TIME)
            break;
        bool is_sure = false;
        const Attempt attempt = attempt_partition(inference, candidate, &is_sure);
        if (attempt.is_borne_out && is_sure)
            return attempt.findings;
        named = !named && candidate->sign <= PARTITION_BY_NAME ? attempt.findings : named;
        second_best = !second_best && attempt.is_borne_out ? attempt.findings : second_best;
        if (named && attempt.is_alone)
            return named;
    }
    const Attempt whole = attempt_with(inference, NULL, blank->day);
    if (whole.is_borne_out) {
        if (named)
            FINDINGS_DOUBT(whole.findings, "no cut fits its partitions, so all of them are compared at once");
        return whole.findings;
    }
    for (; next < candidates->len && !named && !second_best && whole.findings->paired_rows > 0; next++) {
        bool is_sure = false;
        const PartitionCandidate *candidate = &g_array_index(candidates, PartitionCandidate, next);
        const Attempt attempt = attempt_partition(inference, candidate, &is_sure);
        second_best = attempt.is_borne_out && begins_with_a_whole_day(inference, candidate) ? attempt.findings : NULL;
        if (second_best)
            FINDINGS_DOUBT(second_best, "the target lacks many other rows, so it is taken to keep only some days");
    }
    if (second_best || named)
        return second_best ? second_best : named;
    inference->tries_one_day = placeholders_name_a_date(blank->hints->where);
    const Attempt one_day = inference->tries_one_day ? attempt_with(inference, NULL, blank->day) : whole;
    return one_day.is_borne_out ? one_day.findings : whole.findings;
}

Findings *infer_settings(SampledSide *const sides[SIDES], const SyncHints *hints)
{
    g_autofree gint *copies = g_new(gint, sides[SOURCE]->table->columns->len);
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func((GDestroyNotify)findings_free);
    GTimeZone *zone = sides[SOURCE]->spec->timezone;
    Inference inference = {.blank = {.sides = {sides[SOURCE], sides[TARGET]},
                                     .hints = hints,
                                     .business_zone = zone,
                                     .day = partition_last_ended(GRAIN_DAY, zone),
                                     .copies = copies},
                           .attempts = attempts};
    const ListedPartitions listed = listed_partitions_read(&inference.blank);
    inference.listed = listed.is_dated ? &listed.candidate : NULL;
    inference.target_head = listed.head.rows ? listed.head : read_head(&inference.blank, TARGET);
    inference.blank.source_head = read_head(&inference.blank, SOURCE);
    sample_pair_by_name(&inference.blank);
    Findings *findings = choose_findings(&inference);
    for (Side side = SOURCE; side < SIDES; side++)
        if (sides[side]->failure)
            FINDINGS_DOUBT(findings, "the %s could not be sampled in full: %s", side_name(side), sides[side]->failure);
    if (inference.target_head.rows->len == 0 && !sides[TARGET]->failure)
        FINDINGS_DOUBT(findings, "the target has no rows, so nothing is tested");
    guint position = 0;
    g_ptr_array_find(attempts, findings, &position);
    for (Side side = SOURCE; side < SIDES; side++)
        sampled_side_forget_rows(sides[side]);
    return g_ptr_array_steal_index(attempts, position);
}
