#include "checks/scan/packed.h"
#include "checks/scan/packed_row.h"
#include "common/spool.h"
#include "tests/unit/unit.h"

enum { TOTAL_BYTES = 200000 };

static void assert_holds(const Spool *spool, const guint8 *bytes, GRand *random)
{
    const gint32 total = (gint32)spool_length(spool);
    g_autofree guint8 *read = g_malloc(TOTAL_BYTES);
    for (int i = 0; i < 50; i++) {
        const gint32 offset = g_rand_int_range(random, 0, total + 1);
        const size_t length = (size_t)g_rand_int_range(random, 0, total - offset + 1);
        spool_read(spool, (uint64_t)offset, read, length);
        assert_memory_equal(read, bytes + offset, length);
    }
}

/* Two spools are written in turns, so that their chunks alternate in the file, and one is freed first. */
TEST(a_spool_reads_back_from_memory_and_from_disk)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree guint8 *bytes = g_malloc(TOTAL_BYTES);
    for (size_t i = 0; i < TOTAL_BYTES; i++)
        bytes[i] = (guint8)g_rand_int(random);
    for (uint64_t memory = 1; memory < 64 << 20; memory *= 32) {
        spool_configure(NULL, memory);
        g_autoptr(Spool) kept = spool_new();
        Spool *other = spool_new();
        for (size_t done = 0, part = 0; done < TOTAL_BYTES; done += part) {
            const size_t wanted = (size_t)g_rand_int_range(random, 0, 30000);
            part = MIN(wanted, TOTAL_BYTES - done);
            spool_append(kept, bytes + done, part);
            spool_append(other, bytes, part);
            assert_holds(kept, bytes, random);
        }
        spool_seal(other);
        spool_seal(kept);
        spool_free(other);
        assert_int_equal(spool_length(kept), TOTAL_BYTES);
        assert_holds(kept, bytes, random);
    }
}

TEST(a_large_row_is_spilled_and_reads_back_the_same)
{
    g_autoptr(ResourceBudget) budget = resource_budget_new(&(ResourceLimits){.jobs = 1, .memory = 64 << 10});
    g_autoptr(Spill) spill = spill_new(budget);
    g_autofree char *text = g_strnfill(TOTAL_BYTES, 'x');
    for (size_t length = 2; length < TOTAL_BYTES; length *= 10) {
        const Value row[] = {value_integer(-7), value_text(text, length), value_null(), value_bytes("", 0)};
        g_autoptr(GString) expected = g_string_new(NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(row); i++)
            packed_add(expected, &row[i]);
        g_autoptr(GString) record = g_string_new("#");
        assert_true(packed_row_add(record, row, G_N_ELEMENTS(row), spill, NULL));
        assert_in_range(record->len, 2, 300);

        g_autoptr(GString) buffer = g_string_new(NULL);
        assert_memory_equal(packed_row_load(record->str + 1, buffer, NULL), expected->str, expected->len);
        assert_true(packed_row_expand(record, 1, NULL));
        assert_true(g_string_equal(record, g_string_prepend_c(expected, '#')));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spool_reads_back_from_memory_and_from_disk),
        cmocka_unit_test(a_large_row_is_spilled_and_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
