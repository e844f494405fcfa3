#include "service/console/serve_loop.h"

#include "common/interrupt.h"
#include "service/console/http_server.h"
#include "service/console/tick_processes.h"

#include <signal.h>

enum { PAUSE_NANOSECONDS = 400 * 1000 * 1000 };

static void run_until_stopped(ConfigReload *reload, HttpServer *server, TickProcesses *ticks, const sigset_t *hangup)
{
    while (!interrupt_requested()) {
        if (ticks)
            tick_processes_poll(ticks);
        const bool forced = sigtimedwait(hangup, NULL, &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}) == SIGHUP;
        config_reload_poll(reload, forced);
        if (reload->certificate)
            http_server_set_certificate(server, reload->certificate);
        http_server_tidy(server);
    }
}

bool serve_loop_run(ConfigReload *reload, char *const *tick_options, GError **error)
{
    /* Blocked before any thread starts, so that it breaks into no request. */
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hangup, NULL);

    TickProcesses *ticks = tick_options ? tick_processes_new(tick_options, error) : NULL;
    if (tick_options && !ticks)
        return false;
    HttpServer *server = http_server_start(&reload->served, reload->listen, reload->certificate, error);
    const bool started = server != NULL;
    if (started)
        run_until_stopped(reload, server, ticks, &hangup);
    if (ticks)
        tick_processes_interrupt(ticks);
    g_clear_pointer(&server, http_server_stop);
    g_clear_pointer(&ticks, tick_processes_free);
    return started;
}
