/*
 * Runs odsrecon's commands, each in a forked process. Loading the libraries takes longer than most commands do, and
 * `make simulate` runs 150,000 of them.
 *
 * Usage: fork_server STDOUT_FILE STDERR_FILE. Each line of input is a value for ODSRECON_NOW and a command's words,
 * with tabs between. The reply is a line with the process's id, and when it has ended, one with its exit status.
 */
#include "service/commands/command.h"

#include <curl/curl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The time stands where argv has the program's name. */
static int run_command(char *request, const char *out, const char *err)
{
    g_auto(GStrv) words = g_strsplit(g_strchomp(request), "\t", -1);
    if (!freopen(out, "w", stdout) || !freopen(err, "w", stderr))
        abort();
    g_setenv("ODSRECON_NOW", words[0], true);
    const ExitStatus status = command_main(words);
    fflush(NULL);
    return (int)status;
}

int main(int argc, char **argv)
{
    g_assert(argc == 3);
    signal(SIGPIPE, SIG_IGN);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    setlinebuf(stdout);
    char request[4096];
    while (fgets(request, sizeof request, stdin)) {
        /* The last process is reaped only now, so that a late kill cannot hit another that has been given its id. */
        wait(NULL);
        const pid_t child = fork();
        g_assert(child >= 0);
        if (child == 0)
            _exit(run_command(request, argv[1], argv[2]));
        printf("%d\n", child);
        siginfo_t end = {0};
        waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT);
        printf("%d\n", end.si_code == CLD_EXITED ? end.si_status : -end.si_status);
    }
    return 0;
}
