#include "service/setup/datax/job_folder.h"

#include "common/interrupt.h"
#include "common/names.h"

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>

enum { MAX_FOLDER_DEPTH = 32, MAX_JOB_FILES = 20000 };

typedef struct {
    DataxJobs *list;
    GHashTable *seen; /* files and folders, so that a link leads to none twice */
    guint files;
} FolderWalk;

static void read_file(DataxJobs *list, const char *path, const char *origin, const struct stat *status)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GError) failure = NULL;
    if (!S_ISREG(status->st_mode))
        error_set(&failure, ERROR_USAGE, "it is not a regular file");
    else if (status->st_size > DATAX_MAX_FILE_BYTES)
        error_set(&failure, ERROR_USAGE, "it is larger than %d MB", DATAX_MAX_FILE_BYTES >> 20);
    else if (g_file_get_contents(path, &text, &size, &failure) && strlen(text) != size)
        error_set(&failure, ERROR_USAGE, "it is not UTF-8 text; save the file as UTF-8");
    if (failure)
        datax_jobs_refuse(list, origin, failure->message);
    else
        job_file_read(list, origin, text);
}

static GPtrArray *visible_names(const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, name_compare_indirect);
    return names;
}

static bool visit(FolderWalk *walk, const char *path, const char *origin, guint depth, GError **error);

static bool visit_folder(FolderWalk *walk, const char *path, const char *origin, guint depth, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) names = depth <= MAX_FOLDER_DEPTH ? visible_names(path, &failure) : NULL;
    if (!names) {
        datax_jobs_refuse(walk->list, *origin ? origin : path, failure ? failure->message : "its folder lies too deep");
        return true;
    }
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autofree char *name = g_utf8_make_valid(names->pdata[i], -1);
        g_autofree char *child_origin = g_build_filename(origin, name, NULL);
        if (!visit(walk, child, child_origin, depth + 1, error))
            return false;
    }
    return true;
}

static bool visit(FolderWalk *walk, const char *path, const char *origin, guint depth, GError **error)
{
    const bool is_job = name_matches("*.json", origin) || name_matches("*.job", origin);
    struct stat status;
    if (stat(path, &status) != 0) {
        if (is_job)
            datax_jobs_refuse(walk->list, origin, g_strerror(errno));
        return true;
    }
    if (!is_job && !S_ISDIR(status.st_mode))
        return true;
    if (!g_hash_table_add(walk->seen, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
        return true;
    if (S_ISDIR(status.st_mode))
        return visit_folder(walk, path, origin, depth, error);
    if (++walk->files > MAX_JOB_FILES)
        return FAIL(error, ERROR_USAGE, "--datax: the folder has more than %d job files", MAX_JOB_FILES);
    read_file(walk->list, path, origin, &status);
    return interrupt_sleep(0, error);
}

bool job_folder_read(DataxJobs *list, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, ERROR_USAGE, "--datax: %s: %s", path, g_strerror(errno));
    if (!S_ISDIR(status.st_mode)) {
        g_autofree char *name = g_filename_display_basename(path);
        read_file(list, path, name, &status);
        return true;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!visit(&(FolderWalk){.list = list, .seen = seen}, path, "", 0, error))
        return false;
    return list->jobs->len + list->unused->len > 0 ||
           FAIL(error, ERROR_USAGE, "--datax: %s has no file that ends in .json or .job", path);
}
