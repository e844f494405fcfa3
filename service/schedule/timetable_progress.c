#include "service/schedule/timetable_progress.h"

#include "common/clock.h"
#include "common/units.h"
#include "service/alerts/withdrawal.h"
#include "service/schedule/timetable.h"

bool table_has_timetable(const TableConfig *table)
{
    return !table->signal || table->deadline.kind != DUE_UNSET;
}

static int64_t due_time(const TableConfig *table, Partition partition)
{
    return table->signal ? timetable_deadline(table, partition) : timetable_check_time(table, partition);
}

static Partition partition_at(const TableConfig *table, Grain grain, int64_t time)
{
    return partition_containing(grain, time / G_USEC_PER_SEC, table->spec.timezone);
}

/* A new table begins with its last whole partition, or the last whole day that it is checked by. */
static Partition first_partition(const TableConfig *table)
{
    const Grain unit = table->every >= EVERY_DAY && !table->signal ? GRAIN_DAY : table->spec.grain;
    return (Partition){.grain = table->spec.grain,
                       .wall = partition_add(partition_at(table, unit, clock_now()), -1).wall};
}

/* False if there is none. The table may have had another grain when it was stored. */
static bool parse_next(const TableConfig *table, const char *stored, Partition *next)
{
    if (!stored || !partition_parse(stored, next, NULL))
        return false;
    if (next->grain != table->spec.grain)
        *next = partition_at(table, table->spec.grain, partition_start(*next, table->spec.timezone) * G_USEC_PER_SEC);
    return true;
}

/* A new table's first partition may be followed by one that is not due for days, so that does not count. */
static bool is_ahead_of_clock(const TableConfig *table, Partition next)
{
    const Partition passed = partition_add(next, -1);
    const int64_t limit = clock_now() + MAX_CLOCK_SKEW;
    return due_time(table, passed) > limit && next.wall > first_partition(table).wall;
}

static bool undo_early_attempt(const Checker *checker, const TableConfig *table, const char *label, GError **error)
{
    Partition partition;
    if (!partition_parse(label, &partition, NULL))
        return true;
    const TrackedPartition tracked = checker_track(checker, table, partition);
    PartitionState state;
    if (!tracked_read(&tracked, &state, error))
        return false;
    if (!tracked_advance(&tracked, &state, &(PartitionEvent){.kind = PARTITION_CLOCK_CORRECTED}, error))
        return false;

    /* Wrong rows are real by any clock, and on a signalled table no set time will bring them up again. */
    const bool has_wrong_rows = table->signal && state.verdict.severity >= SEVERITY_WARNING;
    if (state.attempt.id || has_wrong_rows)
        return true;
    return alerts_withdraw(checker->config, checker->store, table->spec.id, label, error);
}

static bool undo_early_attempts(const Checker *checker, const TableConfig *table, int64_t after, GError **error)
{
    g_autoptr(Rows) early = partitions_list_attempted_after(checker->store, table->spec.id, after, error);
    for (size_t i = 0; early && i < early->count; i++)
        if (!undo_early_attempt(checker, table, rows_text(early, i, 0), error))
            return false;
    return early != NULL;
}

/* The first partition whose time had not come at `time`. */
static Partition first_due_after(const TableConfig *table, int64_t time)
{
    Partition next = partition_at(table, table->spec.grain, time);
    while (due_time(table, partition_add(next, -1)) > time)
        next = partition_add(next, -1);
    return next;
}

/*
 * Either an earlier tick's clock ran ahead, or this one's is behind, and nothing here can tell which. So the timetable
 * goes back to the last tick that this clock agrees with, which is harmless. Later attempts are undone only if they
 * span less than `catch_up`: if this clock turns out to be the wrong one, catching up will then repeat them all.
 */
static bool rewind_timetable(const Checker *checker, const TableConfig *table, Partition *next, GError **error)
{
    const int64_t now = clock_now();
    char label[PARTITION_LABEL_SIZE];
    g_autofree char *time = instant_local_text(now, table->spec.timezone);
    g_warning("%s: its timetable had reached %s, but the clock says %s; going on by the clock", table->spec.id,
              partition_label(*next, label), time);
    AttemptTimes times;
    if (!partitions_attempt_times(checker->store, table->spec.id, now + MAX_CLOCK_SKEW, &times, error))
        return false;
    const bool brief = times.last_after - times.first_after < checker->config->tick.catch_up;
    if (times.last_before)
        *next = first_due_after(table, MIN(times.last_before, now));
    else
        *next = brief ? first_partition(table) : first_due_after(table, now);
    return !brief || undo_early_attempts(checker, table, now + MAX_CLOCK_SKEW, error);
}

/* A source with no partitions shows only the present, so of several partitions only the newest can be checked. */
static bool is_worth_a_look(const Config *config, const TableConfig *table, Partition partition)
{
    const bool superseded = !table->signal && !timetable_source_has_past(table) &&
                            due_time(table, partition_add(partition, 1)) <= clock_now();
    const bool recent = due_time(table, partition) >= clock_now() - config->tick.catch_up;
    return recent && !superseded && timetable_includes(table, partition);
}

/* Adds a TrackedPartition to `due` for each partition that has fallen due. */
static bool advance_table(const Checker *checker, const TableConfig *table, const char *stored, GArray *due,
                          GError **error)
{
    const int64_t now = clock_now();
    Partition next;
    if (!parse_next(table, stored, &next))
        next = first_partition(table);
    const bool ahead = is_ahead_of_clock(table, next);
    if (ahead && !rewind_timetable(checker, table, &next, error))
        return false;
    const bool jumped = ahead || due_time(table, next) < now - checker->config->tick.catch_up;
    if (jumped &&
        !watched_find_newest(checker->store, table->spec.id, partition_at(table, table->spec.grain, now), error))
        return false;
    for (; due_time(table, next) <= clock_now(); next = partition_add(next, 1)) {
        if (!is_worth_a_look(checker->config, table, next))
            continue;
        const TrackedPartition tracked = checker_track(checker, table, next);
        g_array_append_val(due, tracked);
    }
    return watched_set_next(checker->store, table->spec.id, next, error);
}

static bool needs_advancing(const TableConfig *table, const char *stored)
{
    Partition next;
    return !parse_next(table, stored, &next) || due_time(table, next) <= clock_now() || is_ahead_of_clock(table, next);
}

typedef struct {
    const Checker *checker;
    const GPtrArray *tables;
    bool writing;
    bool any_needs_advancing;
} TimetableWalk;

static bool walk_timetables(Store *store, void *context, GError **error)
{
    TimetableWalk *walk = context;
    g_autoptr(Rows) watched = watched_list(store, error);
    if (!watched)
        return false;
    g_autoptr(GHashTable) next = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < watched->count; i++)
        g_hash_table_insert(next, (char *)rows_text(watched, i, 0), (char *)rows_text(watched, i, 1));
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(TrackedPartition));
    for (guint i = 0; i < walk->tables->len; i++) {
        const TableConfig *table = walk->tables->pdata[i];
        const char *stored = g_hash_table_lookup(next, table->spec.id);
        if (!table_has_timetable(table) || !needs_advancing(table, stored))
            continue;
        walk->any_needs_advancing = true;
        if (walk->writing && !advance_table(walk->checker, table, stored, due, error))
            return false;
    }
    return tracked_apply_all(due, &(PartitionEvent){.kind = PARTITION_FELL_DUE}, error);
}

bool timetables_advance(const Checker *checker, const GPtrArray *tables, GError **error)
{
    TimetableWalk walk = {.checker = checker, .tables = tables};
    if (!walk_timetables(checker->store, &walk, error))
        return false;
    if (!walk.any_needs_advancing)
        return true;
    walk.writing = true;
    return store_transact(checker->store, walk_timetables, &walk, error);
}
