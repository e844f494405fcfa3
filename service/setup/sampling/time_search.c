#include "service/setup/sampling/time_search.h"

#include "service/setup/sampling/column_names.h"
#include "service/setup/sampling/column_search.h"

enum {
    MAX_ZONE_GAP = 14 * SECONDS_PER_HOUR,
    ZONE_STEP = 900,
    MAX_LOAD_DELAY = 2 * SECONDS_PER_DAY, /* from the end of a partition's day to its load, in any zone */
    MIN_SIGNS = 3,
    MIN_ROWS_WITHOUT_A_NAME = 10,
};

static SourceTime *time_at(const TableSample *sample, guint position)
{
    return &g_array_index(sample->times, SourceTime, position);
}

bool source_time_now(const TableSample *sample, const SourceTime *time, const SampledRow *row, int64_t *seconds)
{
    return time_column_read(&time->own, row, sample->sides[SOURCE]->zone, seconds);
}

bool source_time_when_synced(const TableSample *sample, const SourceTime *time, const SampledPair *pair,
                             int64_t *seconds)
{
    return time->copy.column ? time_column_read(&time->copy, pair->rows[TARGET], sample->sides[TARGET]->zone, seconds)
                             : source_time_now(sample, time, pair->rows[SOURCE], seconds);
}

/* How much later the target's time is. */
static bool read_gap(const TableSample *sample, const SourceTime *time, const SampledPair *pair, int64_t *gap)
{
    int64_t own = 0;
    const bool known =
        source_time_now(sample, time, pair->rows[SOURCE], &own) && source_time_when_synced(sample, time, pair, gap);
    *gap -= own;
    return known;
}

/* The rows in which the copy is that much later, give or take a rounded fraction; 0 unless they are most. */
static guint count_at_gap(const TableSample *sample, const SourceTime *time, int64_t wanted)
{
    enum { HOPELESS_ROWS = 16 };
    guint rows = 0;
    guint hits = 0;
    for (guint i = 0; i < sample->pairs->len && (hits > 0 || rows < HOPELESS_ROWS); i++) {
        int64_t gap = 0;
        if (!read_gap(sample, time, sampled_pair(sample->pairs, i), &gap))
            continue;
        rows++;
        hits += ABS(gap - wanted) <= 1;
    }
    return 2 * hits > rows ? hits : 0;
}

/* SourceTime: each time of the source, with each column that could be its copy. */
static GArray *list_possible_copies(const TableSample *sample)
{
    GArray *possible = g_array_new(false, false, sizeof(SourceTime));
    const GPtrArray *rows = sample_paired_rows(sample, TARGET);
    for (guint target = 0; target < sample_width(sample, TARGET); target++) {
        TimeColumn copy;
        if (!time_column_detect(sample->sides[TARGET], target, rows, &copy) || copy.unit != TIME_UNIT_SECOND)
            continue;
        for (guint i = 0; i < sample->times->len; i++) {
            const SourceTime time = {.own = time_at(sample, i)->own, .copy = copy};
            const gint known = sample->copies[time.own.position];
            if (time.own.unit == TIME_UNIT_SECOND &&
                (known == (gint)target || (known == NO_COPY && sample_is_spare(sample, target))))
                g_array_append_val(possible, time);
        }
    }
    return possible;
}

static guint count_agreeing(const TableSample *sample, const GArray *possible)
{
    guint count = 0;
    for (guint i = 0; i < possible->len; i++)
        count += count_at_gap(sample, &g_array_index(possible, SourceTime, i), 0) >= MIN_EVIDENCE;
    return count;
}

/* A shift that spares some rows, or the nights before, is a fault. */
static bool is_always_shifted(const TableSample *sample, const SourceTime *time, int64_t shift)
{
    guint unshifted = 0;
    int earlier_balance = 0;
    for (guint i = 0; i < sample->pairs->len; i++) {
        const SampledPair *pair = sampled_pair(sample->pairs, i);
        int64_t gap = 0;
        if (!read_gap(sample, time, pair, &gap))
            continue;
        unshifted += ABS(gap) <= 1;
        earlier_balance += pair->rows[TARGET]->age > 0 ? (ABS(gap - shift) <= 1) - (ABS(gap) <= 1) : 0;
    }
    const guint shifted = count_at_gap(sample, time, shift);
    return shifted >= MIN_EVIDENCE && unshifted <= few_of(shifted) && earlier_balance >= 0;
}

/* A gap such as zones have, which the rows of some column share; or 0. */
static int32_t find_zone_gap(const TableSample *sample, const GArray *possible)
{
    for (guint i = 0; i < possible->len; i++) {
        const SourceTime *time = &g_array_index(possible, SourceTime, i);
        for (guint k = 0; k < MIN(sample->pairs->len, MIN_ROWS_WITHOUT_A_NAME); k++) {
            int64_t gap = 0;
            if (!read_gap(sample, time, sampled_pair(sample->pairs, k), &gap) || ABS(gap) > MAX_ZONE_GAP)
                continue;
            gap = (gap + (gap < 0 ? -ZONE_STEP : ZONE_STEP) / 2) / ZONE_STEP * ZONE_STEP;
            if (gap != 0 && is_always_shifted(sample, time, gap))
                return (int32_t)gap;
        }
    }
    return 0;
}

static void use_zones(const TableSample *sample, GTimeZone *const zones[SIDES])
{
    for (Side side = SOURCE; side < SIDES; side++)
        sample->sides[side]->zone = zones[side] ? zones[side] : sampled_relation(sample->sides[side])->zone;
}

static void keep_zones(const TableSample *sample, GTimeZone *const zones[SIDES])
{
    use_zones(sample, zones);
    for (Side side = SOURCE; side < SIDES; side++)
        sample->findings->zones[side] = zones[side] ? g_time_zone_ref(zones[side]) : NULL;
}

static int32_t offset_of(const TableSample *sample, Side side)
{
    return zone_offset_at(sample->sides[side]->zone, sample->day.wall);
}

/* GLib would name it with seconds. */
static GTimeZone *zone_of_offset(int32_t offset)
{
    g_autoptr(GString) name = g_string_new(NULL);
    moment_append_offset(name, offset);
    GTimeZone *zone = g_time_zone_new_identifier(name->str);
    return zone ? zone : g_time_zone_new_utc();
}

static void find_zones(TableSample *sample, const GArray *possible)
{
    const int32_t gap = find_zone_gap(sample, possible);
    if (gap == 0)
        return;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GTimeZone) later = zone_of_offset(offset_of(sample, TARGET) + gap);
    g_autoptr(GTimeZone) earlier = zone_of_offset(offset_of(sample, SOURCE) - gap);
    GTimeZone *const choices[][SIDES] = {{NULL, NULL}, {utc, NULL},   {NULL, utc},
                                         {utc, utc},   {NULL, later}, {earlier, NULL}};
    size_t best = 0;
    guint most = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        use_zones(sample, choices[i]);
        const guint count = count_agreeing(sample, possible);
        best = count > most ? i : best;
        most = MAX(most, count);
    }
    keep_zones(sample, choices[best]);
    if (best > 0)
        FINDINGS_DOUBT(
            sample->findings,
            "times agree only if the source's are in %s and the target's in %s; make sure that this is meant",
            g_time_zone_get_identifier(sample->sides[SOURCE]->zone),
            g_time_zone_get_identifier(sample->sides[TARGET]->zone));
}

static void choose_copies(TableSample *sample, const GArray *possible)
{
    g_autofree guint *hits = g_new(guint, possible->len + 1);
    for (guint i = 0; i < possible->len; i++)
        hits[i] = count_at_gap(sample, &g_array_index(possible, SourceTime, i), 0);
    for (guint i = 0; i < possible->len; i++) {
        const SourceTime *time = &g_array_index(possible, SourceTime, i);
        bool is_best = hits[i] > 0;
        for (guint k = 0; k < possible->len && is_best; k++) {
            const SourceTime *rival = &g_array_index(possible, SourceTime, k);
            is_best = hits[k] <= hits[i] ||
                      (rival->own.column != time->own.column && rival->copy.column != time->copy.column);
        }
        for (guint k = 0; k < sample->times->len && is_best; k++)
            if (time_at(sample, k)->own.column == time->own.column)
                time_at(sample, k)->copy = time->copy;
    }
}

void sample_find_times(TableSample *sample)
{
    const GPtrArray *rows = sample->pairs->len > 0 ? sample_paired_rows(sample, SOURCE) : sample->source_head.rows;
    for (guint i = 0; i < sample_width(sample, SOURCE); i++) {
        SourceTime time = {0};
        if (column_name_is_printable(sample_column(sample, SOURCE, i)) &&
            time_column_detect(sample->sides[SOURCE], i, rows, &time.own))
            g_array_append_val(sample->times, time);
    }
    g_autoptr(GArray) possible = list_possible_copies(sample);
    find_zones(sample, possible);
    choose_copies(sample, possible);
}

bool sample_may_be_in_utc(const TableSample *sample)
{
    for (guint i = 0; i < sample->times->len; i++) {
        const SourceTime *time = time_at(sample, i);
        if (time->copy.column && time_column_is_zoneless(&time->own) != time_column_is_zoneless(&time->copy))
            return false;
    }
    return !sample->findings->zones[SOURCE] && !sample->findings->zones[TARGET];
}

void sample_move_to_utc(TableSample *sample)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    keep_zones(sample, (GTimeZone *const[SIDES]){utc, utc});
}

/* What the paired rows show of one time. */
typedef struct {
    guint filled;
    guint ahead;    /* later than the sync: a plan, not an event */
    guint earliest; /* no other event of the row is before it */
    guint latest;
    guint not_earliest;
    guint rose;  /* later at the source than in its copy */
    guint falls; /* earlier than in the row with the next smaller key; all of them if the key is no number */
} TimeProfile;

/* A check reads a number as an epoch, so 20261224101500 would be in 2612. */
static bool may_stamp_rows(const TableSample *sample, const TimeColumn *time)
{
    const TypeKind kind = time->column->type.kind;
    if (time->form == TIME_TYPED)
        return kind != TYPE_DATE;
    return time->unit == TIME_UNIT_SECOND && (time_column_is_epoch(time) || strchr(time->format, ':')) &&
           !sample_is_key_column(sample, time->position);
}

static int64_t latest_load(const TableSample *sample)
{
    const int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    return sample->partition ? partition_end(sample->day, sample->business_zone) + MAX_LOAD_DELAY : now + MAX_ZONE_GAP;
}

static bool is_event(const TableSample *sample, const SourceTime *time, const TimeProfile *profile)
{
    return may_stamp_rows(sample, &time->own) && profile->ahead <= few_of(profile->filled);
}

typedef struct {
    int64_t key;
    int64_t seconds;
} KeyedTime;

static int compare_keys(const void *first, const void *second)
{
    const int64_t one = ((const KeyedTime *)first)->key;
    const int64_t other = ((const KeyedTime *)second)->key;
    return (one > other) - (one < other);
}

static guint count_falls(const TableSample *sample, const SourceTime *time)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(KeyedTime));
    for (guint i = 0; i < sample->pairs->len; i++) {
        const SampledRow *row = sampled_pair(sample->pairs, i)->rows[SOURCE];
        g_autofree char *key = value_to_text(&row->cells[sample->key.columns[SOURCE][0]]);
        KeyedTime keyed;
        if (!g_ascii_string_to_signed(key, 10, INT64_MIN, INT64_MAX, &keyed.key, NULL))
            return sample->pairs->len;
        if (source_time_now(sample, time, row, &keyed.seconds))
            g_array_append_val(rows, keyed);
    }
    g_array_sort(rows, compare_keys);
    guint falls = 0;
    for (guint i = 1; i < rows->len; i++)
        falls += g_array_index(rows, KeyedTime, i).seconds < g_array_index(rows, KeyedTime, i - 1).seconds;
    return falls;
}

static TimeProfile profile_alone(const TableSample *sample, const SourceTime *time)
{
    TimeProfile profile = {.falls = count_falls(sample, time)};
    const int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    const int64_t horizon = time->copy.column ? latest_load(sample) : MAX(latest_load(sample), now + MAX_ZONE_GAP);
    for (guint i = 0; i < sample->pairs->len; i++) {
        int64_t seconds = 0;
        if (!source_time_when_synced(sample, time, sampled_pair(sample->pairs, i), &seconds))
            continue;
        profile.filled++;
        profile.ahead += seconds > horizon;
        int64_t gap = 0;
        profile.rose += read_gap(sample, time, sampled_pair(sample->pairs, i), &gap) && gap < -1;
    }
    return profile;
}

static void rank_in_row(const TableSample *sample, const SampledRow *row, TimeProfile *profiles)
{
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (int ranking = 0; ranking < 2; ranking++) {
        for (guint i = 0; i < sample->times->len; i++) {
            const SourceTime *time = time_at(sample, i);
            int64_t seconds = 0;
            if (!is_event(sample, time, &profiles[i]) || time->own.unit != TIME_UNIT_SECOND ||
                !source_time_now(sample, time, row, &seconds))
                continue;
            first = MIN(first, seconds);
            last = MAX(last, seconds);
            profiles[i].earliest += ranking && seconds <= first + 1;
            profiles[i].not_earliest += ranking && seconds > first + 1;
            profiles[i].latest += ranking && seconds >= last - 1;
        }
    }
}

/*
 * Rows are excused by their last update, so a time that lies ahead, such as an expiry, must never be taken for it. A
 * past event is safe: if it is after the sync, the row did change then.
 */
static int score_as_updated(const SourceTime *time, const TimeProfile *profile, guint rows)
{
    if (time->own.column->self_updating)
        return 4;
    if (column_is_named(time->own.column, NAMED_UPDATED))
        return 3;
    if (rows < MIN_ROWS_WITHOUT_A_NAME || column_is_named(time->own.column, NAMED_CREATED) ||
        profile->latest + few_of(rows) < profile->filled || profile->latest == 0)
        return 0;
    const bool always_set = profile->filled + few_of(rows) >= rows;
    return profile->rose >= MIN_SIGNS && always_set ? 2 : profile->not_earliest >= MIN_SIGNS && always_set;
}

static int score_as_created(const SourceTime *time, const TimeProfile *profile, guint rows, bool has_updated)
{
    if (column_is_named(time->own.column, NAMED_CREATED))
        return 3;
    if (rows < MIN_ROWS_WITHOUT_A_NAME || profile->earliest + few_of(rows) < rows || profile->rose >= MIN_SIGNS)
        return 0;
    return profile->falls <= rows / 50 ? 2 : has_updated;
}

static void choose_row_times(TableSample *sample, const TimeProfile *profiles)
{
    const guint rows = sample->pairs->len;
    for (int role = 0; role < 2; role++) {
        int best = 0;
        guint chosen = 0;
        for (guint i = 0; i < sample->times->len; i++) {
            const SourceTime *time = time_at(sample, i);
            if (!is_event(sample, time, &profiles[i]) || time == sample->updated)
                continue;
            const int score = role == 0 ? score_as_updated(time, &profiles[i], rows)
                                        : score_as_created(time, &profiles[i], rows, sample->updated != NULL);
            chosen = score > best ? i : chosen;
            best = MAX(best, score);
        }
        if (best == 0)
            continue;
        *(role == 0 ? &sample->updated : &sample->created) = time_at(sample, chosen);
        const char *name = time_at(sample, chosen)->own.column->name;
        *(role == 0 ? &sample->findings->updated : &sample->findings->created) = name;
        if (best < 3)
            FINDINGS_EVIDENCE(sample->findings, "%s is the row's %s time in %u/%u", name, role == 0 ? "last" : "first",
                              role == 0 ? profiles[chosen].latest : profiles[chosen].earliest, rows);
    }
}

static bool has_changed_since(const TableSample *sample, const SampledPair *pair)
{
    int64_t now = 0;
    int64_t synced = 0;
    if (!source_time_now(sample, sample->updated, pair->rows[SOURCE], &now))
        return false;
    if (sample->updated->copy.column)
        return !source_time_when_synced(sample, sample->updated, pair, &synced) || now > synced + 1;
    return sample->partition &&
           now >= partition_end(partition_add(sample->day, -(int64_t)pair->rows[TARGET]->age), sample->business_zone);
}

/* If hardly any row would be left, the times say little of what has changed. */
static void drop_changed_pairs(TableSample *sample)
{
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(SampledPair));
    for (guint i = 0; i < sample->pairs->len; i++)
        if (!has_changed_since(sample, sampled_pair(sample->pairs, i)))
            g_array_append_vals(kept, sampled_pair(sample->pairs, i), 1);
    if (2 * kept->len > sample->pairs->len)
        g_array_append_vals(g_array_set_size(sample->pairs, 0), kept->data, kept->len);
}

void sample_find_row_times(TableSample *sample)
{
    g_autofree TimeProfile *profiles = g_new0(TimeProfile, sample->times->len + 1);
    for (guint i = 0; i < sample->times->len; i++)
        profiles[i] = profile_alone(sample, time_at(sample, i));
    for (guint i = 0; i < sample->pairs->len; i++)
        rank_in_row(sample, sampled_pair(sample->pairs, i)->rows[SOURCE], profiles);
    choose_row_times(sample, profiles);
    if (sample->updated)
        drop_changed_pairs(sample);
}
