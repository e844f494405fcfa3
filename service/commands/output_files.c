#include "service/commands/output_files.h"

#include "service/reports/signoff/csv.h"
#include "service/reports/signoff/report_html.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PRIVATE_FILE = 0600 };

/* The file is replaced by renaming, so a link is followed first, and a device or a folder is refused. */
static char *resolve(const char *option, const char *path, GError **error)
{
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!*path || (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
        error_set(error, ERROR_USAGE, "--%s: cannot write \"%s\": name a plain file", option, path);
        return NULL;
    }
    g_autofree char *real = exists ? realpath(path, NULL) : NULL;
    g_autofree char *folder = g_path_get_dirname(real ? real : path);
    g_autofree char *inside = g_build_filename(folder, ".", NULL);
    if (access(inside, W_OK) != 0) {
        error_set(error, ERROR_USAGE, "--%s: cannot write %s: the folder %s: %s", option, path, folder,
                  g_strerror(errno));
        return NULL;
    }
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *name = g_path_get_basename(real ? real : path);
    return g_build_filename(real_folder ? real_folder : folder, name, NULL);
}

bool output_files_check(const Invocation *call, GError **error)
{
    g_autofree char *html = option_given(call, "html") ? resolve("html", option_text(call, "html"), error) : NULL;
    if (option_given(call, "html") && !html)
        return false;
    g_autofree char *csv = option_given(call, "csv") ? resolve("csv", option_text(call, "csv"), error) : NULL;
    if (option_given(call, "csv") && !csv)
        return false;
    return !html || g_strcmp0(html, csv) != 0 || FAIL(error, ERROR_USAGE, "--html and --csv name the same file");
}

/* Closes the file. Returns 0, or the errno of the first failure. */
static int fill_file(int file, ContentWriter write_content, const void *context)
{
    FILE *out = fdopen(file, "w");
    if (!out) {
        const int failure = errno;
        close(file);
        return failure;
    }
    write_content(out, context);
    int failure = 0;
    if (fflush(out) != 0 || ferror(out))
        failure = errno ? errno : EIO;
    if (!failure && fsync(file) != 0)
        failure = errno;
    if (fclose(out) != 0 && !failure)
        failure = errno;
    return failure;
}

/* Returns 0 or an errno. */
static int replace_file(const char *path, ContentWriter write_content, const void *context)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    const int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, PRIVATE_FILE);
    if (file < 0)
        return errno;
    int failure = fill_file(file, write_content, context);
    if (!failure && rename(draft, path) != 0)
        failure = errno;
    if (failure)
        unlink(draft);
    return failure;
}

bool output_file_write(const Invocation *call, const char *option, ContentWriter write_content, const void *context,
                       GError **error)
{
    if (!option_given(call, option))
        return true;
    g_autofree char *path = resolve(option, option_text(call, option), error);
    if (!path)
        return false;
    const int failure = replace_file(path, write_content, context);
    return !failure || FAIL(error, ERROR_FAILED, "--%s: cannot write %s: %s", option, path, g_strerror(failure));
}

static void write_html(FILE *out, const void *report)
{
    report_write_html(out, report);
}

static void write_csv(FILE *out, const void *report)
{
    report_write_csv(out, report);
}

bool output_files_write_report(const Invocation *call, const Report *report, GError **error)
{
    if (!output_file_write(call, "html", write_html, report, error))
        return false;
    return output_file_write(call, "csv", write_csv, report, error);
}
