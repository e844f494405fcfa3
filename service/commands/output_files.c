#include "service/commands/output_files.h"

#include "service/reports/signoff/csv.h"
#include "service/reports/signoff/report_html.h"

#include <errno.h>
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

bool output_file_write(const Invocation *call, const char *option, const GString *content, GError **error)
{
    g_autofree char *path = resolve(option, option_text(call, option), error);
    if (!path)
        return false;
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents_full(path, content->str, (gssize)content->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, PRIVATE_FILE, &cause))
        return FAIL(error, ERROR_FAILED, "--%s: cannot write %s: %s", option, path, cause->message);
    return true;
}

bool output_files_write_report(const Invocation *call, const Report *report, GError **error)
{
    g_autoptr(GString) html = option_given(call, "html") ? report_html(report) : NULL;
    if (html && !output_file_write(call, "html", html, error))
        return false;
    g_autoptr(GString) csv = option_given(call, "csv") ? report_csv(report) : NULL;
    return csv ? output_file_write(call, "csv", csv, error) : true;
}
