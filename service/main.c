#include "common/interrupt.h"
#include "common/log.h"
#include "service/commands/command.h"

#include <curl/curl.h>
#include <errno.h>
#include <signal.h>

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

int main(G_GNUC_UNUSED int argc, char **argv)
{
    handle_signals();
    curl_global_init(CURL_GLOBAL_DEFAULT);
    ExitStatus status = command_main(argv);
    curl_global_cleanup();

    /* A reader that has seen enough, as `head` does, is no failure. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        log_error("cannot write to standard output: is the disk full?");
        return EXIT_ERROR;
    }
    return (int)status;
}
