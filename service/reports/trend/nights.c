#include "service/reports/trend/nights.h"

#include "common/clock.h"
#include "service/schedule/timetable.h"

const char *night_outcome_name(NightOutcome outcome)
{
    static const char *const names[NIGHT_OUTCOMES] = {
        [NIGHT_CLEAN] = "clean",   [NIGHT_WAIVED] = "waived",       [NIGHT_ACCEPTED] = "accepted",
        [NIGHT_FAULTY] = "faulty", [NIGHT_UNCHECKED] = "unchecked",
    };
    return names[outcome];
}

/* Nothing was due before the table's first partition. If it has none, the window is all that is known of it. */
static int count_due(const Trend *trend, const TableTrend *table, guint index)
{
    const TrendDay *day = &table->days[index];
    const Partition start = partition_add(trend->first, index);
    if (table->broken && table->broken->table.every != EVERY_WEEK)
        return start.wall + SECONDS_PER_DAY > table->watched_from;
    if (!table->config)
        return day->worst != GRADE_UNCHECKED;
    const Grain grain = day->verdicts ? day->grain : table->config->spec.grain;
    int due = 0;
    for (Partition partition = {grain, start.wall}; partition.wall < start.wall + SECONDS_PER_DAY;
         partition = partition_add(partition, 1))
        due += partition_add(partition, 1).wall > table->watched_from && timetable_includes(table->config, partition) &&
               MAX(timetable_deadline(table->config, partition), timetable_check_time(table->config, partition)) <=
                   clock_now();
    return due;
}

static NightOutcome outcome_of(const TrendDay *day, bool checked)
{
    if (checked && !day->shallow && !day->faulty && !day->waived)
        return NIGHT_CLEAN;
    if (day->accepted)
        return NIGHT_ACCEPTED;
    if (checked && day->waived && !day->still_faulty)
        return NIGHT_WAIVED;
    return day->faulty ? NIGHT_FAULTY : NIGHT_UNCHECKED;
}

/* A signal was recorded with the deadline of its day. Without one, today's setting is the best evidence. */
static bool had_deadline(const Trend *trend, const TableTrend *table, guint index)
{
    const TrendDay *day = &table->days[index];
    if (day->synced || day->missed_deadline)
        return day->has_deadline || day->missed_deadline;
    return table->config && timetable_deadline(table->config, partition_add(trend->first, index)) != 0;
}

NightCounts nights_judge(const Trend *trend, TableTrend *table)
{
    NightCounts counts = {0};
    for (guint i = 0; i < trend->whole_days; i++) {
        TrendDay *day = &table->days[i];
        const int due = count_due(trend, table, i);
        if (due == 0 && day->verdicts == 0 && !day->accepted)
            continue;
        const bool checked = day->verdicts >= MAX(due, 1);
        day->outcome = outcome_of(day, checked);
        day->timed = had_deadline(trend, table, i);
        day->on_time = day->timed && checked && !day->missed_deadline && day->synced >= day->verdicts;
        counts.outcomes[day->outcome]++;
        counts.timed += day->timed;
        counts.on_time += day->on_time;
    }
    return counts;
}

void night_counts_add(NightCounts *total, const NightCounts *counts)
{
    for (NightOutcome outcome = NIGHT_CLEAN; outcome < NIGHT_OUTCOMES; outcome++)
        total->outcomes[outcome] += counts->outcomes[outcome];
    total->timed += counts->timed;
    total->on_time += counts->on_time;
}

int64_t nights_due(const NightCounts *counts)
{
    int64_t due = 0;
    for (NightOutcome outcome = NIGHT_CLEAN; outcome < NIGHT_OUTCOMES; outcome++)
        due += counts->outcomes[outcome];
    return due;
}
