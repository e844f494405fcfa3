#include "service/config/include_paths.h"

#include "common/names.h"
#include "service/config/file_watch.h"

#include <errno.h>
#include <glob.h>
#include <string.h>

/* For glob(), to which a bracket is special too. */
static char *escape(const char *text, const char *special)
{
    GString *escaped = g_string_new(NULL);
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *text);
    }
    return g_string_free(escaped, false);
}

static char *path_from(const char *folder, const char *name)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

/* A link that leads nowhere is kept, so that reading it fails. */
static bool is_file_or_dead_link(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool add_matches(GPtrArray *paths, const char *folder, const char *name, GError **error)
{
    g_autofree char *plain_folder = escape(folder, "\\[*?");
    g_autofree char *plain_name = escape(name, "\\[");
    g_autofree char *pattern = path_from(plain_folder, plain_name);
    file_watch_note_glob(pattern);
    glob_t found = {0};
    const int status = glob(pattern, GLOB_ERR | GLOB_NOSORT, NULL, &found);
    const int cause = errno;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (is_file_or_dead_link(found.gl_pathv[i]))
            g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    g_ptr_array_sort(paths, name_compare_indirect);
    return status == 0 || status == GLOB_NOMATCH ||
           FAIL(error, ERROR_USAGE, "cannot list the files of %s: %s", name, g_strerror(cause));
}

GPtrArray *include_paths(const char *includer, const char *name, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(includer);
    g_autofree char *path = path_from(folder, name);
    file_watch_note(path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_ptr_array_add(paths, g_steal_pointer(&path));
    } else if (!name_is_glob(name)) {
        error_set(error, ERROR_USAGE, "cannot include %s: it is not a file", path);
        return NULL;
    } else if (!add_matches(paths, folder, name, error)) {
        return NULL;
    }
    return g_steal_pointer(&paths);
}
