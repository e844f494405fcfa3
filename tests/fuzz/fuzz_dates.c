/* Any text as a timestamp, a time, a partition, a range and an as_of. What is read is written, and read back equal. */
#include "checks/db/sqlite/stored_time.h"
#include "common/moment.h"
#include "common/units.h"
#include "service/config/date_range.h"
#include "tests/fuzz/fuzz.h"

static void check_moment(const char *data, size_t size)
{
    Moment moment;
    Moment again;
    g_autoptr(GString) text = g_string_new(NULL);
    if (moment_parse(data, size, &moment) == MOMENT_ZONELESS) {
        g_assert(moment.picos >= 0 && moment.picos < PICOS_PER_SECOND);
        moment_append_timestamp(text, moment);
        g_assert(moment_parse(text->str, text->len, &again) != MOMENT_INVALID && moment_compare(moment, again) == 0);
    }
    if (moment_parse_time(data, size, &moment)) {
        moment_append_time(g_string_truncate(text, 0), moment);
        g_assert(moment_parse_time(text->str, text->len, &again) && moment_compare(moment, again) == 0);
    }
}

static void check_stored_time(const char *data, size_t size)
{
    const Value value = value_text(data, size);
    Moment moment;
    const bool is_time = stored_time_read(&value, false, &moment) != MOMENT_INVALID;
    g_assert(is_time == (stored_time_form(&value) != STORED_NO_TIME));
    g_assert(!is_time || (moment.picos >= 0 && moment.picos < PICOS_PER_SECOND));
}

static void check_partition(Partition partition)
{
    char label[PARTITION_LABEL_SIZE];
    Partition again;
    g_assert(partition_parse(partition_label(partition, label), &again, NULL));
    g_assert(again.grain == partition.grain && again.wall == partition.wall);
    g_assert(partition_start(partition, fuzz_zone()) <= partition_end(partition, fuzz_zone()));
}

static void check_instant(const char *text)
{
    GError *error = NULL;
    int64_t micros = 0;
    int64_t again = 0;
    if (!fuzz_outcome(instant_parse(text, fuzz_zone(), &micros, &error), &error))
        return;
    g_autofree char *written = instant_text(micros);
    g_assert(instant_parse(written, fuzz_zone(), &again, NULL) && again == micros);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_moment((const char *)data, size);
    check_stored_time((const char *)data, size);
    g_autofree char *text = fuzz_text(data, size);
    check_instant(text);

    GError *error = NULL;
    DateRange range;
    if (fuzz_outcome(dates_parse(text, fuzz_zone(), &range, &error), &error)) {
        check_partition(range.first);
        check_partition(range.last);
        g_assert(range.first.wall < partition_add(range.last, 1).wall);
        g_assert(range.last.wall - range.first.wall < (int64_t)MAX_RANGE_DAYS * SECONDS_PER_DAY);
    }
    return 0;
}
