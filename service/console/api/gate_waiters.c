#include "service/console/api/gate_waiters.h"

#include <inttypes.h>
#include <string.h>

/* How soon a waiter looks again for a reading that another is taking. */
#define SHORT_REST (50 * G_TIME_SPAN_MILLISECOND)

/* For how long a wait that has begun outlives the history or Redis. */
#define OUTAGE_GRACE G_TIME_SPAN_MINUTE

struct GateGroup {
    char *key;
    guint waiters;
    bool is_being_read;
    GateReading *latest;   /* or NULL */
    GTimeSpan cost;        /* of that */
    int64_t failing_since; /* when the unbroken run of failed readings began; or 0 */
    int64_t next_at;
};

/* One for the process, as the limit is. */
static struct {
    GMutex mutex;
    GList *groups;
    guint waiters;
} waiting;

static char *question_key(const GateQuestion *question)
{
    const DateRange *range = &question->range;
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %d %" PRId64 " %d %" PRId64, question->fail_on, range->first.grain, range->first.wall,
                    range->last.grain, range->last.wall);
    for (char *const *pattern = question->patterns; *pattern; pattern++)
        g_string_append_printf(key, " %zu:%s", strlen(*pattern), *pattern);
    return g_string_free(key, false);
}

static GateGroup *find_or_add_group(const char *key)
{
    for (const GList *each = waiting.groups; each; each = each->next)
        if (g_str_equal(((const GateGroup *)each->data)->key, key))
            return each->data;
    GateGroup *group = g_new0(GateGroup, 1);
    group->key = g_strdup(key);
    waiting.groups = g_list_prepend(waiting.groups, group);
    return group;
}

bool gate_waiter_join(GateWaiter *waiter, const GateQuestion *question)
{
    g_autofree char *key = question_key(question);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&waiting.mutex);
    if (waiting.waiters >= MAX_WAITING_GATES)
        return false;
    waiter->group = find_or_add_group(key);
    waiter->group->waiters++;
    waiting.waiters++;
    return true;
}

void gate_waiter_leave(GateWaiter *waiter)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&waiting.mutex);
    GateGroup *group = g_steal_pointer(&waiter->group);
    waiting.waiters--;
    if (--group->waiters > 0)
        return;
    waiting.groups = g_list_remove(waiting.groups, group);
    g_clear_pointer(&group->latest, gate_reading_unref);
    g_free(group->key);
    g_free(group);
}

static bool ends_wait(const GateWaiter *waiter, const GateReading *reading)
{
    const bool is_last = reading->began >= waiter->until;
    if (gate_reading_is_unavailable(reading))
        return is_last || !waiter->has_begun || reading->began - waiter->group->failing_since >= OUTAGE_GRACE;
    return reading->status != HTTP_TOO_EARLY || (is_last && reading->body);
}

WaiterTurn gate_waiter_next(GateWaiter *waiter, int64_t now)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&waiting.mutex);
    GateGroup *group = waiter->group;

    /* One that began earlier may have missed a signal which this client sent before it asked. */
    const bool is_fresh = group->latest && group->latest->began >= waiter->arrived;
    if (is_fresh && ends_wait(waiter, group->latest))
        return (WaiterTurn){.move = WAITER_ANSWERS, .answer = gate_reading_ref(group->latest)};
    waiter->has_begun = is_fresh;
    if (group->is_being_read)
        return (WaiterTurn){.move = WAITER_RESTS, .rest = SHORT_REST};
    const int64_t due = is_fresh ? MIN(group->next_at, waiter->until) : now;
    if (now < due)
        return (WaiterTurn){.move = WAITER_RESTS, .rest = MIN(due - now, GATE_WAIT_STEP)};
    group->is_being_read = true;
    return (WaiterTurn){.move = WAITER_READS};
}

/*
 * A group rests in proportion to what all groups' readings cost, so that more waiters bring no more work. It counts
 * none as dearer than its own, so that one question on 1,000 tables does not delay the answers on single ones.
 */
static GTimeSpan fair_rest(GTimeSpan cost)
{
    GTimeSpan round = 0;
    for (const GList *each = waiting.groups; each; each = each->next)
        round += MIN(((const GateGroup *)each->data)->cost, cost);
    return gate_rest_after(round);
}

void gate_waiter_share(const GateWaiter *waiter, GateReading *reading, GTimeSpan cost, int64_t now)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&waiting.mutex);
    GateGroup *group = waiter->group;
    const bool failed = gate_reading_is_unavailable(reading);
    if (!failed)
        group->failing_since = 0;
    else if (!group->failing_since)
        group->failing_since = reading->began;
    g_clear_pointer(&group->latest, gate_reading_unref);
    group->latest = reading;
    group->is_being_read = false;

    /* The time that it took to time out says nothing of the next reading. */
    group->cost = failed ? 0 : cost;
    group->next_at = now + fair_rest(group->cost);
}
