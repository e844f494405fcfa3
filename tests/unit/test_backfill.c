/* The work of an SQLite history for a partition does not grow with the partitions or the open incidents. */
#include "tests/unit/alert_world.h"

#include "service/schedule/record.h"

#include <sqlite3.h>

enum { FEW = 50, MANY = 400 };

static int64_t steps; /* of SQLite's virtual machine, on any connection */

static int count_step(G_GNUC_UNUSED void *context)
{
    steps++;
    return 0;
}

static int count_steps_of(sqlite3 *db, G_GNUC_UNUSED char **message, G_GNUC_UNUSED const sqlite3_api_routines *api)
{
    sqlite3_progress_handler(db, 1, count_step, NULL);
    return SQLITE_OK;
}

/* Records a check of each of `count` hours, delivers the alerts, and gives the steps for one hour. */
static int64_t backfill(const char *id, int count, Severity severity)
{
    TableConfig table = {.spec = table_spec_default(), .unusual_size = 3};
    table.spec.id = id;
    table.spec.grain = GRAIN_HOUR;
    table.spec.timezone = world.config.timezone;
    Checker checker = {
        .config = &world.config, .store = world.store, .command = "run", .run_id = "run", .started_at = clock_now()};
    Partition first;
    assert_true(partition_parse("2026-07-01T00", &first, NULL));
    steps = 0;
    for (int hour = 0; hour < count; hour++) {
        char label[PARTITION_LABEL_SIZE];
        const Partition partition = partition_add(first, hour);
        g_autoptr(TableResult) result = on_day(verdict(id, severity), partition_label(partition, label));
        result->started_at = clock_now();
        result->rows.side[SOURCE] = result->rows.side[TARGET] = 1;
        Job job = {.table = &table, .partition = partition, .result = result};
        const TrackedPartition tracked = checker_track(&checker, &table, partition);
        assert_true(record_job(&checker, &(JobRecord){.job = &job, .tracked = &tracked, .sync = signal_none()}, NULL));
        assert_true(g_strcmp0(result->differs_since, severity == SEVERITY_NONE ? NULL : "2026-07-01T00") == 0);
    }
    deliver(DELIVER_ALL);
    const int64_t steps_for_one = steps / count;
    assert_int_equal(counts().open_critical, severity == SEVERITY_NONE ? 0 : count);
    assert_int_equal(counts().queued, 0);
    return steps_for_one;
}

TEST(a_long_backfill_and_its_repair_cost_no_more_for_each_partition)
{
    const int64_t few_differing = backfill("few", FEW, SEVERITY_CRITICAL);
    const int64_t few_mended = backfill("few", FEW, SEVERITY_NONE);
    const int64_t many_differing = backfill("many", MANY, SEVERITY_CRITICAL);
    const int64_t many_mended = backfill("many", MANY, SEVERITY_NONE);
    assert_in_range(many_differing, 1, few_differing * 11 / 10);
    assert_in_range(many_mended, 1, few_mended * 11 / 10);
}

int main(void)
{
    sqlite3_auto_extension((void (*)(void))count_steps_of);
    const struct CMUnitTest tests[] = {IN_WORLD(a_long_backfill_and_its_repair_cost_no_more_for_each_partition)};
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sqlite3_reset_auto_extension();
    return failed;
}
