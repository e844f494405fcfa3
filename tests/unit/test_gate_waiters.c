/* Which reading may answer a waiting gate, and how often gates are read. */
#include "service/console/api/gate_waiters.h"
#include "tests/unit/unit.h"

#define MS G_TIME_SPAN_MILLISECOND
#define SECOND G_TIME_SPAN_SECOND

static GateWaiter arrive(const char *table, Severity fail_on, int64_t now, GTimeSpan wait)
{
    GateWaiter waiter = {.arrived = now, .until = now + wait};
    assert_true(
        gate_waiter_join(&waiter, &(GateQuestion){.patterns = (char *[]){(char *)table, NULL}, .fail_on = fail_on}));
    return waiter;
}

static void share(const GateWaiter *waiter, HttpStatus status, int64_t began, GTimeSpan cost)
{
    GateReading reading = {.began = began, .status = status};
    if (status == HTTP_UNAVAILABLE)
        error_set(&reading.error, ERROR_UNREACHABLE, "down");
    else if (status != HTTP_TOO_EARLY || began >= waiter->until)
        reading.body = json_object();
    gate_waiter_share(waiter, g_atomic_rc_box_dup(sizeof reading, &reading), cost, began + cost);
}

static WaiterMove move_at(GateWaiter *waiter, int64_t now)
{
    const WaiterTurn turn = gate_waiter_next(waiter, now);
    if (turn.answer)
        gate_reading_unref(turn.answer);
    return turn.move;
}

/* What the waiter does after it has read that status. */
static WaiterMove read_at(GateWaiter *waiter, int64_t now, HttpStatus status)
{
    assert_int_equal(move_at(waiter, now), WAITER_READS);
    share(waiter, status, now, MS);
    return move_at(waiter, now + MS);
}

TEST(test_a_reading_answers_only_equal_questions_that_came_before_it)
{
    GateWaiter reader = arrive("orders", SEVERITY_WARNING, SECOND, 60 * SECOND);
    GateWaiter early = arrive("orders", SEVERITY_WARNING, SECOND, 60 * SECOND);
    GateWaiter stricter = arrive("orders", SEVERITY_MINOR, SECOND, 60 * SECOND);
    assert_int_equal(move_at(&reader, 2 * SECOND), WAITER_READS);
    GateWaiter late = arrive("orders", SEVERITY_WARNING, 2 * SECOND + 1, 60 * SECOND);
    assert_int_equal(move_at(&late, 2 * SECOND + 1), WAITER_RESTS);
    share(&reader, HTTP_OK, 2 * SECOND, MS);
    assert_int_equal(move_at(&early, 2 * SECOND + MS), WAITER_ANSWERS);
    assert_int_equal(move_at(&late, 2 * SECOND + MS), WAITER_READS);
    assert_int_equal(move_at(&stricter, 2 * SECOND + MS), WAITER_READS);
    gate_waiter_leave(&reader);
    gate_waiter_leave(&early);
    gate_waiter_leave(&stricter);
    gate_waiter_leave(&late);
}

TEST(test_a_wait_ends_with_a_reading_of_its_last_moment)
{
    GateWaiter waiter = arrive("orders", SEVERITY_WARNING, SECOND, 300 * MS);
    assert_int_equal(read_at(&waiter, SECOND, HTTP_TOO_EARLY), WAITER_RESTS);
    assert_int_equal(gate_waiter_next(&waiter, SECOND + 100 * MS).rest, 200 * MS);
    assert_int_equal(read_at(&waiter, SECOND + 300 * MS, HTTP_TOO_EARLY), WAITER_ANSWERS);
    gate_waiter_leave(&waiter);
}

TEST(test_only_a_wait_that_has_begun_outlives_a_short_outage)
{
    GateWaiter waiter = arrive("orders", SEVERITY_WARNING, SECOND, G_TIME_SPAN_HOUR);
    assert_int_equal(read_at(&waiter, SECOND, HTTP_TOO_EARLY), WAITER_RESTS);
    assert_int_equal(read_at(&waiter, 10 * SECOND, HTTP_UNAVAILABLE), WAITER_RESTS);
    GateWaiter newcomer = arrive("orders", SEVERITY_WARNING, 20 * SECOND, G_TIME_SPAN_HOUR);
    assert_int_equal(read_at(&newcomer, 20 * SECOND, HTTP_UNAVAILABLE), WAITER_ANSWERS);
    assert_int_equal(read_at(&waiter, 30 * SECOND, HTTP_TOO_EARLY), WAITER_RESTS);
    assert_int_equal(read_at(&waiter, 40 * SECOND, HTTP_UNAVAILABLE), WAITER_RESTS);
    assert_int_equal(read_at(&waiter, 95 * SECOND, HTTP_UNAVAILABLE), WAITER_RESTS);
    assert_int_equal(read_at(&waiter, 100 * SECOND, HTTP_UNAVAILABLE), WAITER_ANSWERS);
    gate_waiter_leave(&waiter);
    gate_waiter_leave(&newcomer);
}

/* The first 100 questions are dear, and the others cheap. */
TEST(test_different_questions_share_a_bounded_amount_of_work)
{
    enum { DEAR = 100, FIRST_SECOND = 200, LAST_SECOND = 600 };
    GateWaiter waiters[MAX_WAITING_GATES];
    for (int i = 0; i < MAX_WAITING_GATES; i++) {
        g_autofree char *table = g_strdup_printf("t%d", i);
        waiters[i] = arrive(table, SEVERITY_WARNING, SECOND, G_TIME_SPAN_HOUR);
    }
    GTimeSpan work = 0;
    int last_ones_readings = 0;
    for (int64_t now = SECOND; now < LAST_SECOND * SECOND; now += 550 * MS) {
        for (int i = 0; i < MAX_WAITING_GATES; i++) {
            if (move_at(&waiters[i], now) != WAITER_READS)
                continue;
            const GTimeSpan cost = i < DEAR ? 100 * MS : MS / 2;
            share(&waiters[i], HTTP_TOO_EARLY, now, cost);
            work += now >= FIRST_SECOND * SECOND ? cost : 0;
            last_ones_readings += i == MAX_WAITING_GATES - 1;
        }
    }
    assert_true(work < (LAST_SECOND - FIRST_SECOND) * SECOND / 2);
    assert_true(last_ones_readings > LAST_SECOND / 2);
    for (int i = 0; i < MAX_WAITING_GATES; i++)
        gate_waiter_leave(&waiters[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_reading_answers_only_equal_questions_that_came_before_it),
        cmocka_unit_test(test_a_wait_ends_with_a_reading_of_its_last_moment),
        cmocka_unit_test(test_only_a_wait_that_has_begun_outlives_a_short_outage),
        cmocka_unit_test(test_different_questions_share_a_bounded_amount_of_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
