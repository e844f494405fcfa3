#include "common/background.h"
#include "common/interrupt.h"
#include "common/log.h"
#include "service/commands/command.h"

#include <curl/curl.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_HANDLER_SECONDS = 5, LARGE_BUFFER_BYTES = 4 << 20 };

static volatile sig_atomic_t exit_status;

static void on_stop_signal(G_GNUC_UNUSED int number)
{
    interrupt_request(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only sets an atomic flag */
}

/* A second Ctrl-C ends the program at once. A scheduler may send SIGTERM twice, to the process and to its group. */
static void handle_signals(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_stop_signal, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_stop_signal, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)},
              NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* By default glibc comes to keep freed buffers of up to 32 MB, in each thread that has read a large row. */
static void give_back_large_buffers(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BUFFER_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BUFFER_BYTES);
#endif
}

/* Without this, psqlODBC calls setlocale() at each login, and two logins at once read what the other has freed. */
static void name_postgresql_encoding(void)
{
    g_setenv("PGCLIENTENCODING", "UTF8", true);
}

static void exit_now(G_GNUC_UNUSED int number)
{
    _exit(exit_status);
}

/* Libraries' exit handlers would free what an abandoned thread still uses, and an ODBC driver's may hang. */
static int leave(ExitStatus status)
{
    exit_status = (sig_atomic_t)status;
    if (background_any_abandoned())
        exit_now(0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_now}, NULL);
    alarm(EXIT_HANDLER_SECONDS);
    curl_global_cleanup();
    return (int)status;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    handle_signals();
    give_back_large_buffers();
    name_postgresql_encoding();
    curl_global_init(CURL_GLOBAL_DEFAULT);
    ExitStatus status = command_main(argv);

    /* A reader that has seen enough, as `head` does, is no failure. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        log_error("cannot write to standard output: is the disk full?");
        status = EXIT_ERROR;
    }
    return leave(status);
}
