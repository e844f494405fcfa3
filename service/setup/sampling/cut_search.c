#include "service/setup/sampling/cut_search.h"

#include "checks/model/placeholders.h"
#include "common/format.h"
#include "common/names.h"
#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/cut.h"
#include "service/setup/sampling/row_lookup.h"
#include "service/setup/sampling/time_search.h"

enum {
    MAX_ZONE_SHIFT = 14 * SECONDS_PER_HOUR,
    SHIFT_STEP = SECONDS_PER_HOUR / 2,
    MAX_TIED_SHIFTS = 3,
    MAX_TRIED_CUTS = 8,
    MAX_MARGIN = 3,
};

static bool fits_target(const Cut *cut)
{
    return cut->judged > 0 && 4 * cut->outside <= cut->judged;
}

static int32_t business_offset(const TableSample *sample)
{
    return zone_offset_at(sample->business_zone, sample->day.wall);
}

/* The part of a shift that comes from labelling the partition with the day of the load. */
static int32_t label_shift(int32_t shift)
{
    return shift < -MAX_ZONE_SHIFT ? -SECONDS_PER_DAY : 0;
}

static bool is_stored_in_utc(const TableSample *sample, const Cut *cut)
{
    const int32_t shift = cut->shift - label_shift(cut->shift);
    return shift != 0 && shift == -business_offset(sample) && cut->time->own.unit == TIME_UNIT_SECOND &&
           time_column_is_zoneless(&cut->time->own) && sample_may_be_in_utc(sample);
}

/* int32_t, likeliest first. */
static GArray *list_shifts(const TableSample *sample, const SourceTime *time)
{
    const int32_t offset = business_offset(sample);
    const int32_t usual[] = {-SECONDS_PER_DAY, -offset, offset, -SECONDS_PER_DAY - offset, -SECONDS_PER_DAY + offset};
    GArray *shifts = g_array_new(false, false, sizeof(int32_t));
    const bool has_clock = time->own.unit == TIME_UNIT_SECOND;
    g_array_append_vals(shifts, usual, has_clock && offset != 0 ? G_N_ELEMENTS(usual) : 1);
    const bool may_try_any = has_clock && sample->newest.rows->len >= MIN_EVIDENCE; /* some shift fits any few rows */
    for (int32_t first = 2 * SHIFT_STEP; first > 0 && may_try_any; first -= SHIFT_STEP) {
        for (int32_t size = first; size <= MAX_ZONE_SHIFT; size += 2 * SHIFT_STEP) {
            const int32_t both[] = {-size, size};
            g_array_append_vals(shifts, both, size == ABS(offset) ? 0 : G_N_ELEMENTS(both));
        }
    }
    return shifts;
}

/* Adds the day as it is, and the other days that more of the target's rows fall in. */
static void add_time_cuts(const TableSample *sample, const SourceTime *time, GArray *cuts)
{
    Cut plain = {.kind = CUT_TIME, .time = time};
    if (time->own.unit == TIME_UNIT_DAY && sample->day.grain == GRAIN_HOUR)
        return;
    cut_judge_target(sample, &plain);
    if (fits_target(&plain))
        g_array_append_val(cuts, plain);
    if (plain.outside == 0 || plain.judged < MIN_EVIDENCE)
        return;
    g_autoptr(GArray) shifts = list_shifts(sample, time);
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(Cut));
    guint most = plain.judged - plain.outside + 1;
    for (guint i = 0; i < shifts->len; i++) {
        Cut cut = {.kind = CUT_TIME, .time = time, .shift = g_array_index(shifts, int32_t, i)};
        if (cut_condition(sample, &cut) && cut.shift != -SECONDS_PER_DAY && !is_stored_in_utc(sample, &cut))
            continue;
        cut_judge_target(sample, &cut);
        const guint inside = cut.judged - cut.outside;
        if (!fits_target(&cut) || inside < most)
            continue;
        if (inside > most)
            g_array_set_size(best, 0);
        most = inside;
        g_array_append_val(best, cut);
    }
    g_array_append_vals(cuts, best->data, MIN(best->len, MAX_TIED_SHIFTS));
}

static void add_if_it_fits(const TableSample *sample, Cut cut, GArray *cuts)
{
    cut_judge_target(sample, &cut);
    if (cut.kind == CUT_NONE ? cut.outside == 0 : fits_target(&cut))
        g_array_append_val(cuts, cut);
}

static bool is_named_a_snapshot(const TableSample *sample)
{
    const char *name = sample->sides[TARGET]->table->name;
    return name_matches("*_df", name) || name_matches("*dim_*", name);
}

typedef enum { RANK_STATED, RANK_CREATED, RANK_OTHER, RANK_UPDATED, TIME_RANKS } TimeRank;

static TimeRank rank_of(const TableSample *sample, const SourceTime *time)
{
    const gint copy = sample->copies[time->own.position];
    if (sample_position(sample, SOURCE, sample->hints->cut_column) == (gint)time->own.position ||
        (copy != NO_COPY && sample_is_partition_column(sample, (guint)copy)))
        return RANK_STATED;
    return time == sample->created ? RANK_CREATED : time == sample->updated ? RANK_UPDATED : RANK_OTHER;
}

static bool has_dated_query(const TableSample *sample)
{
    return placeholders_name_a_date(sample->sides[SOURCE]->spec->side[SOURCE].query);
}

static bool has_range_condition(const SourceTime *time)
{
    return time && time->own.unit == TIME_UNIT_SECOND && !time_column_is_epoch(&time->own) &&
           !strpbrk(time->own.column->name, "{}");
}

static void add_either_cuts(const TableSample *sample, GArray *cuts)
{
    for (guint i = 0; i < sample->times->len && has_range_condition(sample->created); i++) {
        const SourceTime *time = &g_array_index(sample->times, SourceTime, i);
        if (time != sample->created && (!sample->updated || time == sample->updated) && has_range_condition(time))
            add_if_it_fits(sample, (Cut){.kind = CUT_EITHER, .time = time}, cuts);
    }
}

/* Cut, in the order that settles a tie. A snapshot goes before the last update, since it expects more of the target. */
static GArray *list_cuts(const TableSample *sample)
{
    GArray *cuts = g_array_new(false, false, sizeof(Cut));
    if ((!sample->partition && !sample->holds_one_day) || has_dated_query(sample)) {
        const Cut only = {.kind = has_dated_query(sample) ? CUT_SQL : CUT_NONE, .judged = sample->pairs->len};
        return g_array_append_val(cuts, only);
    }
    const bool job_has_a_day = placeholders_name_a_date(sample->hints->where);
    const TimeRank snapshot_after = job_has_a_day || name_matches("*_di", sample->sides[TARGET]->table->name)
                                        ? RANK_UPDATED
                                    : is_named_a_snapshot(sample) || sample->hints->is_from_a_job ? RANK_STATED
                                                                                                  : RANK_OTHER;
    for (TimeRank rank = RANK_STATED; rank < TIME_RANKS; rank++) {
        for (guint i = 0; i < sample->times->len; i++)
            if (rank_of(sample, &g_array_index(sample->times, SourceTime, i)) == rank)
                add_time_cuts(sample, &g_array_index(sample->times, SourceTime, i), cuts);
        for (int32_t days = 0; days < 2 && rank == RANK_STATED && job_has_a_day; days++)
            add_if_it_fits(sample, (Cut){.kind = CUT_SQL, .shift = -days * SECONDS_PER_DAY}, cuts);
        g_array_set_size(cuts, MIN(cuts->len, MAX_TRIED_CUTS));
        if (rank == snapshot_after)
            add_if_it_fits(sample, (Cut){.kind = CUT_NONE}, cuts);
    }
    if (sample->created && sample->pairs->len > 0 && sample->day.grain == GRAIN_DAY)
        add_if_it_fits(sample, (Cut){.kind = CUT_NONE, .shift = -SECONDS_PER_DAY}, cuts);
    add_either_cuts(sample, cuts);
    return cuts;
}

/* Every row of the target fits a snapshot, so only the source's rows speak for one. */
static guint errors_of(const Cut *cut)
{
    return cut->kind == CUT_NONE && cut->sought == 0 ? G_MAXUINT / 2 : cut->outside + cut->absent;
}

static bool is_plainer(const TableSample *sample, const Cut *cut, const Cut *best)
{
    return cut->kind == CUT_TIME && cut->shift == 0 && best->kind == CUT_TIME &&
           best->shift != label_shift(best->shift) && !is_stored_in_utc(sample, best) &&
           rank_of(sample, best->time) != RANK_STATED && errors_of(cut) == 0;
}

/* A later guess has to be better by more than a few damaged rows could make it, or exact with no offset. */
static const Cut *choose_cut(const TableSample *sample, GArray *cuts, const char *filter, const Cut **rival)
{
    const guint margin = MIN(MAX_MARGIN, 1 + sample->pairs->len / 20);
    const Cut *best = NULL;
    for (guint i = 0; i < cuts->len; i++) {
        Cut *cut = &g_array_index(cuts, Cut, i);
        const bool is_unusual =
            cut->kind == CUT_EITHER || cut->kind == CUT_SQL || (cut->kind == CUT_NONE && cut->shift != 0);
        if (best && errors_of(best) == 0 && (is_unusual || cut->outside > 0))
            continue;
        cut_judge_source(sample, cut, cut->kind == CUT_SQL ? NULL : filter);
        if (!best || errors_of(cut) + margin <= errors_of(best)) {
            best = cut;
            *rival = NULL;
        } else if (is_plainer(sample, cut, best)) {
            *rival = best;
            best = cut;
        } else if (errors_of(cut) <= errors_of(best) && !is_unusual && !*rival) {
            *rival = cut;
        }
    }
    return best;
}

/* With no rows, the job or a name decides. */
static Cut guess_cut(const TableSample *sample)
{
    const bool job_has_a_day = placeholders_name_a_date(sample->hints->where);
    const bool is_whole = job_has_a_day || is_named_a_snapshot(sample) || sample->hints->is_from_a_job;
    for (TimeRank rank = RANK_STATED; rank <= (is_whole ? RANK_STATED : RANK_CREATED); rank++)
        for (guint i = 0; i < sample->times->len; i++)
            if (rank_of(sample, &g_array_index(sample->times, SourceTime, i)) == rank)
                return (Cut){.kind = CUT_TIME, .time = &g_array_index(sample->times, SourceTime, i)};
    return (Cut){.kind = job_has_a_day ? CUT_SQL : CUT_NONE};
}

static const char *name_of(const TableSample *sample, const Cut *cut)
{
    Findings *findings = sample->findings;
    const int32_t shift = cut->shift - label_shift(cut->shift);
    switch (cut->kind) {
    case CUT_NONE:
        return cut->shift != 0     ? "a snapshot under the day of the load"
               : sample->partition ? "a snapshot"
                                   : "a whole copy";
    case CUT_SQL:
        return "cut by the job's SQL";
    case CUT_EITHER:
        return findings_text(findings, "cut by %s or %s", findings->created, cut->time->own.column->name);
    default:
        return findings_text(findings, "cut by %s%s%s", cut->time->own.column->name,
                             shift == 0 ? ""
                             : is_stored_in_utc(sample, cut)
                                 ? ", kept in UTC"
                                 : findings_text(findings, " from %s %s midnight", show_span(ABS(shift)).text,
                                                 shift < 0 ? "before" : "after"),
                             label_shift(cut->shift) != 0 ? ", under the day of the load" : "");
    }
}

static void set_partition(TableSample *sample, Cut cut, const char *filter)
{
    Findings *findings = sample->findings;
    const char *condition = cut_condition(sample, &cut);
    findings->source_where = sample_join_conditions(sample, condition, cut.kind == CUT_SQL ? NULL : filter);
    if (sample->partition) {
        findings->grain = sample->day.grain;
        PartitionColumn target = g_array_index(sample->partition, PartitionColumn, 0);
        target.offset = -label_shift(cut.shift) * G_TIME_SPAN_SECOND;
        g_array_append_val(findings->partition[TARGET], target);
    }
    if (cut.kind != CUT_TIME)
        return;
    const bool in_utc = is_stored_in_utc(sample, &cut);
    cut.shift = in_utc ? 0 : cut.shift - label_shift(cut.shift);
    if (in_utc)
        sample_move_to_utc(sample);
    const PartitionColumn source = cut_partition_column(&cut);
    if (!condition)
        g_array_append_val(findings->partition[SOURCE], source);
    if (cut.shift != 0 && ABS(cut.shift) == ABS(business_offset(sample)))
        FINDINGS_DOUBT(findings, "its day is off by the offset of --timezone from UTC; make sure that this is meant");
    else if (cut.shift != 0)
        FINDINGS_DOUBT(findings, "its day is not that of --timezone; if the business's is not either, give that zone");
}

static void apply_mark(TableSample *sample, Side side, const DeleteMark *mark)
{
    Findings *findings = sample->findings;
    if (!mark->column)
        return;
    const char *counts = findings_text(findings, "the %s lacks %u/%u rows that %s marks", side_name(!side),
                                       mark->absent, mark->absent + mark->present, mark->column->name);
    if (!mark->is_certain) {
        if (mark->is_named || mark->absent >= MIN_EVIDENCE)
            FINDINGS_DOUBT(findings, "%s, which is not enough for a `%s`", counts,
                           side == SOURCE ? "source_where" : "deleted_column");
        return;
    }
    if (side == SOURCE)
        findings->source_where = sample_join_conditions(sample, findings->source_where, mark->keeps);
    else
        findings->deleted = mark->column->name;
    if (mark->is_named)
        FINDINGS_EVIDENCE(findings, "%s", counts);
    else
        FINDINGS_DOUBT(findings, "%s, so those are left out; make sure that the sync means it", counts);
}

/* The job's filter stands unless the target has rows that fail it. */
static const char *test_filter(TableSample *sample)
{
    const SyncHints *hints = sample->hints;
    const char *filter = hints->filter ? hints->filter : placeholders_name_a_date(hints->where) ? NULL : hints->where;
    if (!filter || sample->pairs->len == 0)
        return filter;
    g_auto(RowMatches) matches = rows_look_up(sample, &sample->key, TARGET, sample_paired_rows(sample, TARGET),
                                              (SampleQuery){.condition = filter, .optional = true});
    const guint rows = sample->pairs->len;
    if (matches.pairs->len + few_of(rows) >= rows) {
        FINDINGS_EVIDENCE(sample->findings, "%u/%u meet the job's filter", matches.pairs->len, rows);
        return filter;
    }
    if (matches.failed)
        FINDINGS_DOUBT(sample->findings, "the job's filter is left out, since the source did not run it");
    else
        FINDINGS_DOUBT(sample->findings, "the job's filter is left out, since only %u/%u rows of the target meet it",
                       matches.pairs->len, rows);
    return NULL;
}

static void find_target_flag(TableSample *sample)
{
    const DeleteMark flag = delete_mark_find(sample, TARGET, sample->orphans, sample_paired_rows(sample, TARGET));
    apply_mark(sample, TARGET, &flag);
    const guint unexplained = sample->orphans->len - (flag.is_certain ? flag.absent : 0);
    if (unexplained > few_of(sample->findings->paired_rows) && !has_dated_query(sample))
        FINDINGS_DOUBT(sample->findings, "the source lacks %u of the target's rows, and no flag explains it",
                       unexplained);
}

static bool report_cut(TableSample *sample, const Cut *cut, const Cut *rival)
{
    Findings *findings = sample->findings;
    const char *fit =
        cut->kind == CUT_NONE ? "" : findings_text(findings, "%u/%u rows fit", cut->judged - cut->outside, cut->judged);
    const char *found = cut->sought == 0 ? ""
                                         : findings_text(findings, "%u/%u of the source's are there",
                                                         cut->sought - cut->absent, cut->sought);
    const char *counts = findings_text(findings, "%s%s%s%s%s", name_of(sample, cut), *fit || *found ? ": " : "", fit,
                                       *fit && *found ? ", " : "", found);
    const guint rows = sample->newest.rows->len;
    const guint keys =
        sample->key.count > 0 ? rows_count_keys(sample, &sample->key, TARGET, sample->newest.rows) : rows;
    const bool repeats = findings->key->len > 0 && (cut->repeated > few_of(cut->sought) || rows - keys > few_of(rows));
    const bool holds = cut->outside <= few_of(cut->judged) && cut->absent <= few_of(cut->sought);
    if (cut->kind == CUT_NONE && cut->sought == 0 && sample->partition)
        FINDINGS_DOUBT(findings, "no time cuts its partitions, and no rows confirm that it is a snapshot");
    else if (holds && cut->kind == CUT_NONE && cut->shift != 0)
        FINDINGS_DOUBT(findings, "unless it is a day stale, it is %s", counts);
    else if (!holds)
        FINDINGS_DOUBT(findings, "nothing fits, so it will alert; the nearest is %s", counts);
    else if (*fit || *found)
        FINDINGS_EVIDENCE(findings, "it is %s", counts);
    if (repeats)
        FINDINGS_DOUBT(findings, "keys repeat in the target; a change log or a zipper table needs a `target_query`");
    if (holds && rival && !(cut->kind == CUT_TIME && rank_of(sample, cut->time) == RANK_STATED))
        FINDINGS_DOUBT(findings, "it could as well be %s", name_of(sample, rival));
    else if (holds && sample->pairs->len > 0 && sample->pairs->len < MIN_EVIDENCE && sample->partition)
        FINDINGS_DOUBT(findings, "so few rows prove little");
    return holds && !repeats && cut->judged > 0;
}

static int compare_seconds(const void *first, const void *second)
{
    return (*(const int64_t *)first > *(const int64_t *)second) - (*(const int64_t *)first < *(const int64_t *)second);
}

void sample_take_for_one_day(TableSample *sample)
{
    const SourceTime *time = sample->updated ? sample->updated : sample->created;
    for (guint i = 0; i < sample->times->len; i++)
        if (rank_of(sample, &g_array_index(sample->times, SourceTime, i)) == RANK_STATED)
            time = &g_array_index(sample->times, SourceTime, i);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < sample->pairs->len && time; i++) {
        int64_t seconds = 0;
        if (source_time_when_synced(sample, time, sampled_pair(sample->pairs, i), &seconds))
            g_array_append_val(times, seconds);
    }
    g_array_sort(times, compare_seconds);
    if (times->len > 0)
        sample->day =
            partition_containing(GRAIN_DAY, g_array_index(times, int64_t, times->len / 2), sample->business_zone);
    sample->holds_one_day = true;
}

CutOutcome sample_find_cut(TableSample *sample)
{
    const char *filter = test_filter(sample);
    if (sample->newest.rows->len == 0) {
        const Cut guess = sample->partition && !has_dated_query(sample) ? guess_cut(sample) : (Cut){0};
        sample->findings->partition_is_guessed = sample->partition != NULL;
        if (sample->partition && !has_dated_query(sample))
            FINDINGS_DOUBT(sample->findings, "it is only a guess that it is %s", name_of(sample, &guess));
        set_partition(sample, guess, filter);
        return (CutOutcome){0};
    }
    g_autoptr(GArray) cuts = list_cuts(sample);
    const Cut *rival = NULL;
    const Cut *cut = choose_cut(sample, cuts, filter, &rival);
    const CutOutcome outcome = {.is_borne_out = report_cut(sample, cut, rival),
                                .is_by_time = cut->kind != CUT_NONE,
                                .is_complete = cut->absent == 0};
    set_partition(sample, *cut, filter);
    apply_mark(sample, SOURCE, &cut->mark);
    apply_mark(sample, SOURCE, &cut->second_mark);
    find_target_flag(sample);
    return outcome;
}
