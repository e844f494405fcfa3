#include "service/console/tick_processes.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "common/units.h"

#include <signal.h>
#include <sys/wait.h>

#define STOP_TIME (30 * G_TIME_SPAN_SECOND)
#define STOP_POLL (20 * G_TIME_SPAN_MILLISECOND)

enum { MAX_TICKS = 10 };

struct TickProcesses {
    char **command;
    GArray *running; /* GPid */
    int64_t minute;  /* in which the last was due */
};

TickProcesses *tick_processes_new(char *const *options, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, program, "tick", NULL);
    g_strv_builder_addv(command, (const char **)options);
    TickProcesses *ticks = g_new(TickProcesses, 1);
    *ticks = (TickProcesses){.command = g_strv_builder_end(command),
                             .running = g_array_new(false, false, sizeof(GPid)),
                             .minute = G_MININT64};
    return ticks;
}

/* A clock that was set goes on from where it has got to. */
static char **tick_environment(void)
{
    const char *start = g_getenv("ODSRECON_NOW");
    g_autofree char *now = instant_text(clock_now());
    return start && *start ? g_environ_setenv(g_get_environ(), "ODSRECON_NOW", now, true) : g_get_environ();
}

/* GLib closes every descriptor but the standard three. */
static void start_tick(TickProcesses *ticks)
{
    g_auto(GStrv) environment = tick_environment();
    g_autoptr(GError) error = NULL;
    GPid process = 0;
    if (ticks->running->len >= MAX_TICKS)
        g_warning("%d ticks are still running, so none starts this minute", MAX_TICKS);
    else if (g_spawn_async(NULL, ticks->command, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                           NULL, NULL, &process, &error))
        g_array_append_val(ticks->running, process);
    else
        g_warning("cannot start a tick: %s", error->message);
}

static void reap(TickProcesses *ticks)
{
    for (guint i = ticks->running->len; i-- > 0;) {
        int status = 0;
        if (waitpid(g_array_index(ticks->running, GPid, i), &status, WNOHANG) == 0)
            continue;
        g_array_remove_index(ticks->running, i);
        if (status == 0 || interrupt_requested())
            continue;
        if (WIFSIGNALED(status))
            g_warning("a tick was ended by signal %d; the next takes its work over", WTERMSIG(status));
        else
            g_warning("a tick exited with status %d", WEXITSTATUS(status));
    }
}

void tick_processes_poll(TickProcesses *ticks)
{
    reap(ticks);
    const int64_t minute = clock_now() / G_TIME_SPAN_MINUTE;
    if (minute != ticks->minute)
        start_tick(ticks);
    ticks->minute = minute;
}

static void signal_all(const TickProcesses *ticks, int number)
{
    for (guint i = 0; i < ticks->running->len; i++)
        kill(g_array_index(ticks->running, GPid, i), number);
}

void tick_processes_interrupt(TickProcesses *ticks)
{
    signal_all(ticks, SIGTERM);
}

void tick_processes_free(TickProcesses *ticks)
{
    const int64_t end = g_get_monotonic_time() + STOP_TIME;
    for (reap(ticks); ticks->running->len > 0 && g_get_monotonic_time() < end; reap(ticks))
        g_usleep(STOP_POLL);
    signal_all(ticks, SIGKILL);
    g_array_unref(ticks->running);
    g_strfreev(ticks->command);
    g_free(ticks);
}
