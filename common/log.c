#include "common/log.h"

#include "common/secret.h"
#include "common/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 80 };

static GMutex mutex;
static bool status_shown;
static bool shows_info;

static void clear_status(void)
{
    if (status_shown)
        fputs("\r\033[K", stderr);
    status_shown = false;
}

static void print_line(Style style, const char *prefix, const char *message)
{
    g_autofree char *scrubbed = secret_scrub(message);
    g_mutex_lock(&mutex);
    clear_status();
    terminal_print(stderr, style, "odsrecon: %s%s\n", prefix, scrubbed);
    g_mutex_unlock(&mutex);
}

static void handle(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                   G_GNUC_UNUSED void *context)
{
    if (level & G_LOG_LEVEL_WARNING)
        print_line(STYLE_WARNING, "warning: ", message);
    else if (level & G_LOG_LEVEL_MESSAGE)
        print_line(STYLE_PLAIN, "", message);
    else if (shows_info)
        print_line(STYLE_DIM, "", message);
}

void log_init(bool verbose)
{
    shows_info = verbose;
    g_log_set_handler(NULL, G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE | G_LOG_LEVEL_INFO, handle, NULL);
}

void log_error(const char *message)
{
    g_autofree char *scrubbed = secret_scrub(message);
    g_auto(GStrv) lines = g_strsplit(scrubbed, "\n", -1);
    for (char **line = lines; *line; line++)
        print_line(STYLE_BAD, "", *line);
}

void log_status(const char *text)
{
    struct winsize size = {0};
    size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 2 ? size.ws_col : DEFAULT_COLUMNS;
    g_autofree char *line = text ? terminal_clip(text, columns - 1) : NULL;
    g_mutex_lock(&mutex);
    clear_status();
    if (line)
        terminal_print(stderr, STYLE_DIM, "%s", line);
    status_shown = line != NULL;
    g_mutex_unlock(&mutex);
}
