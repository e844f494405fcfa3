/*
 * How often the learned warnings are wrong, over many seeds of 50 random tables and 90 days. It drives the decisions
 * alone; tests/e2e/test_learning_simulation.py plays one seed with the real program.
 * Some random tables cannot be told from faulty ones, such as one that changes on seven days by chance and then on none
 * for two, so this bounds rates. LEARNING_FIRST_SEED and LEARNING_SEEDS choose other seeds. The rates are printed.
 */
#include "tests/unit/unit.h"

#include "checks/verdict/emptied_column.h"
#include "checks/verdict/frozen_snapshot.h"
#include "checks/verdict/unusual_size.h"

#include <math.h>

enum { TABLES = 50, DAYS = 90, COLUMNS = 4, FACTOR = 3, FIRST_FAULT_DAY = 7, FROZEN_DAYS = 4, DEFAULT_SEEDS = 40 };
enum { AMOUNT, OPTIONAL, MOSTLY_NULL, NULL_AT_WEEKENDS };

typedef enum { LEARNED_SIZE, LEARNED_EMPTIED, LEARNED_FROZEN, LEARNED_KINDS } Learned;
static const char *const learned_names[] = {"unusual_size", "column_emptied", "frozen"};

typedef enum { PEAK_NONE, PEAK_LAST_DAY, PEAK_LAST_THREE_DAYS, PEAK_LAST_WORKING_DAY, PEAK_FIRST_DAY, PEAKS } Peak;

typedef struct {
    Partition first;
    bool is_snapshot;
    double rows;                 /* on an ordinary first day; of a snapshot, the rows that change */
    double rhythm[DAYS_IN_WEEK]; /* from Monday */
    double growth;               /* a day */
    Peak peak;
    double peak_rise;
    double noise; /* the standard deviation of the logarithm of a day's size */
    double first_load;
    double sampled;
    double unchecked; /* the share of days */
    double null_share[COLUMNS];
} TableModel;

typedef struct {
    int64_t rows;
    int64_t nulls[COLUMNS];
    char digest[12];
    bool checked;
} SimulatedDay;

static double uniform(GRand *random, double low, double high)
{
    return g_rand_double_range(random, low, high);
}

static bool chance(GRand *random, double share)
{
    return g_rand_double(random) < share;
}

static double normal(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

static int64_t poisson(GRand *random, double mean)
{
    if (mean > 100)
        return llround(mean + sqrt(mean) * normal(random));
    int64_t count = 0;
    double product = g_rand_double(random);
    for (; product > exp(-mean); count++)
        product *= g_rand_double(random);
    return count;
}

static int64_t binomial(GRand *random, int64_t rows, double share)
{
    const int64_t rarer = poisson(random, (double)rows * MIN(share, 1 - share));
    return share <= 0.5 ? MIN(rarer, rows) : MAX(rows - rarer, 0);
}

static void choose_rhythm(GRand *random, double *rhythm)
{
    enum { MONDAY, FRIDAY = 4, SATURDAY, SUNDAY };
    for (int day = 0; day < DAYS_IN_WEEK; day++)
        rhythm[day] = uniform(random, 0.9, 1.1);
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
    case 1:
        rhythm[SATURDAY] = uniform(random, 0.2, 0.8);
        rhythm[SUNDAY] = rhythm[SATURDAY] * uniform(random, 0.6, 1);
        break;
    case 2:
        rhythm[SATURDAY] = uniform(random, 0, 0.05);
        rhythm[SUNDAY] = uniform(random, 0, 0.02);
        break;
    case 3:
        rhythm[SATURDAY] = rhythm[SUNDAY] = 0;
        rhythm[MONDAY] = uniform(random, 1, 2);
        break;
    case 4:
        rhythm[SUNDAY] = uniform(random, 0, 0.1);
        break;
    case 5:
        rhythm[FRIDAY] = 1.3;
        rhythm[SATURDAY] = rhythm[SUNDAY] = uniform(random, 1.3, 2.5);
        break;
    default:
        break;
    }
}

/* A quarter are snapshots, in which from one row in 50 days to 10,000 a day change. */
static TableModel random_table(GRand *random)
{
    TableModel table = {.first = {.grain = GRAIN_DAY}};
    table.first.wall = (int64_t)g_rand_int_range(random, 20000, 21500) * SECONDS_PER_DAY;
    table.is_snapshot = chance(random, 0.25);
    table.rows = pow(10, table.is_snapshot ? uniform(random, -1.7, 4) : uniform(random, 0.5, 6));
    choose_rhythm(random, table.rhythm);
    table.growth = uniform(random, -0.003, 0.015);
    table.peak = (Peak)g_rand_int_range(random, 0, PEAKS);
    table.peak_rise = uniform(random, 1.2, 5);
    table.noise = uniform(random, 0.03, 0.22);
    table.first_load = chance(random, 0.1) ? 30 : 1;
    table.sampled = !table.is_snapshot && chance(random, 0.15) ? 0.1 : 1;
    table.unchecked = chance(random, 0.3) ? 0.05 : 0;
    table.null_share[AMOUNT] = uniform(random, 0, 0.04);
    table.null_share[OPTIONAL] = uniform(random, 0, 0.6);
    table.null_share[MOSTLY_NULL] = uniform(random, 0.6, 1);
    table.null_share[NULL_AT_WEEKENDS] = uniform(random, 0, 0.05);
    return table;
}

static bool is_peak(Peak peak, Partition day)
{
    const int days_left_in_week = partition_weekday(day) == G_DATE_FRIDAY ? 3 : 1;
    switch (peak) {
    case PEAK_LAST_DAY:
        return day_of_month(partition_add(day, 1)) == 1;
    case PEAK_LAST_THREE_DAYS:
        return day_of_month(partition_add(day, 3)) <= 3;
    case PEAK_LAST_WORKING_DAY:
        return !is_weekend(day) && day_of_month(partition_add(day, days_left_in_week)) <= days_left_in_week;
    case PEAK_FIRST_DAY:
        return day_of_month(day) == 1;
    default:
        return false;
    }
}

static double everyday_rows(const TableModel *table, int day)
{
    const GDateWeekday weekday = partition_weekday(partition_add(table->first, day));
    return table->rows * table->rhythm[weekday - G_DATE_MONDAY] * pow(1 + table->growth, day);
}

static void simulate(GRand *random, const TableModel *table, SimulatedDay *days)
{
    int version = 0;
    int64_t total = 2000;
    for (int day = 0; day < DAYS; day++) {
        const Partition partition = partition_add(table->first, day);
        const double mean = everyday_rows(table, day) * (is_peak(table->peak, partition) ? table->peak_rise : 1) *
                            (day == 0 ? table->first_load : 1) * exp(table->noise * normal(random));
        const int64_t events = poisson(random, mean * table->sampled);
        version += events > 0;
        total += MIN(events / 4, total / 50);
        SimulatedDay *today = &days[day];
        *today =
            (SimulatedDay){.checked = !chance(random, table->unchecked), .rows = table->is_snapshot ? total : events};
        g_snprintf(today->digest, sizeof today->digest, "%d", version);
        for (int column = 0; column < COLUMNS; column++) {
            const double share = column == NULL_AT_WEEKENDS && is_weekend(partition) && !table->is_snapshot
                                     ? 0.9
                                     : table->null_share[column] * exp(0.15 * normal(random));
            today->nulls[column] = binomial(random, today->rows, MIN(share, 1));
        }
    }
}

static bool has_unusual_size(const TableModel *table, const SimulatedDay *days, int day)
{
    SizeHistory history = {.partition = partition_add(table->first, day)};
    for (int back = 0; back <= MIN(day, SIZE_DAYS_BACK); back++)
        if (days[day - back].checked)
            history.days[back] =
                (DaySize){.rows = (double)days[day - back].rows / table->sampled, .sampled = table->sampled};
    UsualSize usual;
    return days[day].rows > 0 && size_is_unusual(&history, FACTOR, &usual);
}

static bool has_emptied_column(const TableModel *table, const SimulatedDay *days, int day)
{
    for (int column = 0; column < COLUMNS; column++) {
        NullHistory history = {.partition = partition_add(table->first, day)};
        for (int back = 0; back <= MIN(day, NULLS_DAYS_BACK); back++)
            if (days[day - back].checked && null_history_needs(back))
                history.days[back] = (DayNulls){
                    .rows = days[day - back].rows, .nulls = days[day - back].nulls[column], .sampled = table->sampled};
        double usual_share = 0;
        if (column_is_emptied(&history, &usual_share))
            return true;
    }
    return false;
}

static bool is_frozen(const TableModel *table, const SimulatedDay *days, int day)
{
    DigestHistory history = {.partition = partition_add(table->first, day)};
    for (int back = 0; back <= MIN(day, DIGEST_DAYS_BACK); back++)
        if (days[day - back].checked)
            history.days[back] =
                (DayDigest){.digest = days[day - back].digest, .read_at = (day - back) * G_TIME_SPAN_DAY};
    Freeze freeze;
    return table->is_snapshot && snapshot_is_frozen(&history, &freeze);
}

static bool warns(Learned kind, const TableModel *table, const SimulatedDay *days, int day)
{
    static bool (*const decisions[])(const TableModel *, const SimulatedDay *, int) = {
        [LEARNED_SIZE] = has_unusual_size, [LEARNED_EMPTIED] = has_emptied_column, [LEARNED_FROZEN] = is_frozen};
    return days[day].checked && decisions[kind](table, days, day);
}

static guint32 from_environment(const char *name, guint32 fallback)
{
    return g_getenv(name) ? (guint32)g_ascii_strtoull(g_getenv(name), NULL, 10) : fallback;
}

static int count_false_alarms(guint32 seed, int *by_kind)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int alarms = 0;
    for (int i = 0; i < TABLES; i++) {
        const TableModel table = random_table(random);
        SimulatedDay days[DAYS];
        simulate(random, &table, days);
        for (int day = 0; day < DAYS; day++) {
            for (Learned kind = 0; kind < LEARNED_KINDS; kind++) {
                const bool warned = warns(kind, &table, days, day);
                alarms += warned;
                by_kind[kind] += warned;
            }
        }
    }
    return alarms;
}

TEST(nine_seeds_in_ten_raise_at_most_one_false_alarm)
{
    const guint32 first = from_environment("LEARNING_FIRST_SEED", 1);
    const guint32 seeds = from_environment("LEARNING_SEEDS", DEFAULT_SEEDS);
    int by_kind[LEARNED_KINDS] = {0};
    int noisy_seeds = 0;
    for (guint32 seed = first; seed < first + seeds; seed++)
        noisy_seeds += count_false_alarms(seed, by_kind) > 1;
    for (Learned kind = 0; kind < LEARNED_KINDS; kind++)
        print_message("%s: %d false alarms in %u seeds\n", learned_names[kind], by_kind[kind], seeds);
    print_message("%d seeds had more than one\n", noisy_seeds);
    assert_in_range(noisy_seeds, 0, seeds / 10);
}

/* A table that is checked in full each day, and would have 2,500 rows, or changes, on `day`. */
static TableModel table_for_fault(GRand *random, Learned kind, int day)
{
    for (;;) {
        TableModel table = random_table(random);
        double quietest = 1;
        for (int weekday = 0; weekday < DAYS_IN_WEEK; weekday++)
            quietest = MIN(quietest, table.rhythm[weekday]);
        const bool is_busy_day = everyday_rows(&table, day) > table.rows / 5;
        if (table.is_snapshot != (kind == LEARNED_FROZEN) || !is_busy_day || (table.is_snapshot && quietest < 0.02))
            continue;
        table.rows *= 2500 / everyday_rows(&table, day);
        table.sampled = 1;
        table.unchecked = 0;
        return table;
    }
}

/* A freeze can first be told on its second day, and the others on their first. */
static bool is_reported_in_time(GRand *random, Learned kind)
{
    const int day = g_rand_int_range(random, FIRST_FAULT_DAY, DAYS - FROZEN_DAYS);
    const TableModel table = table_for_fault(random, kind, day);
    SimulatedDay days[DAYS];
    simulate(random, &table, days);
    if (kind == LEARNED_SIZE)
        days[day].rows = 221;
    if (kind == LEARNED_EMPTIED)
        days[day].nulls[AMOUNT] = days[day].rows;
    if (kind != LEARNED_FROZEN)
        return warns(kind, &table, days, day);
    bool reported = true;
    for (int i = 0; i < FROZEN_DAYS; i++) {
        days[day + i] = days[day - 1];
        reported = reported && warns(kind, &table, days, day + i) == (i > 0);
    }
    return reported;
}

TEST(under_one_fault_in_a_thousand_is_not_reported_at_once)
{
    const guint32 first = from_environment("LEARNING_FIRST_SEED", 1);
    const guint32 seeds = from_environment("LEARNING_SEEDS", DEFAULT_SEEDS);
    int all_missed = 0;
    for (Learned kind = 0; kind < LEARNED_KINDS; kind++) {
        int missed = 0;
        for (guint32 seed = first; seed < first + seeds; seed++) {
            g_autoptr(GRand) random = g_rand_new_with_seed(seed);
            for (int i = 0; i < TABLES; i++)
                missed += !is_reported_in_time(random, kind);
        }
        print_message("%s: %d of %u faults missed\n", learned_names[kind], missed, seeds * TABLES);
        all_missed += missed;
    }
    assert_true((double)all_missed < 0.001 * seeds * TABLES * LEARNED_KINDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nine_seeds_in_ten_raise_at_most_one_false_alarm),
        cmocka_unit_test(under_one_fault_in_a_thousand_is_not_reported_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
