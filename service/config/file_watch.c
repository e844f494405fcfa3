#include "service/config/file_watch.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

/* A stamp is a hash of what can be seen of a file without reading it. Those of several are added up. */
struct FileWatch {
    GHashTable *paths;
    GHashTable *patterns;
    uint64_t stamp_when_read;
    uint64_t last_stamp;
};

typedef uint64_t (*StampFunction)(const char *name);

static _Thread_local FileWatch *recording;

/* 0 if it is missing, or is a pipe or the like, which cannot be read twice. */
static uint64_t stamp_file(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    const int64_t facts[] = {(int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts);
}

static uint64_t stamp_glob(const char *pattern)
{
    glob_t found = {0};
    uint64_t stamp = (uint64_t)glob(pattern, GLOB_ERR | GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        stamp += XXH3_64bits(found.gl_pathv[i], strlen(found.gl_pathv[i]));
    globfree(&found);
    return stamp;
}

static uint64_t stamp_all(GHashTable *names, StampFunction stamp_one)
{
    uint64_t stamp = 0;
    GHashTableIter each;
    void *name = NULL;
    for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, &name, NULL);)
        stamp += stamp_one(name);
    return stamp;
}

FileWatch *file_watch_new(void)
{
    FileWatch *watch = g_new0(FileWatch, 1);
    watch->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watch->patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return watch;
}

void file_watch_free(FileWatch *watch)
{
    g_hash_table_unref(watch->paths);
    g_hash_table_unref(watch->patterns);
    g_free(watch);
}

void file_watch_begin(FileWatch *watch)
{
    g_hash_table_remove_all(watch->paths);
    g_hash_table_remove_all(watch->patterns);
    watch->stamp_when_read = 0;
    recording = watch;
}

void file_watch_end(void)
{
    recording->last_stamp = recording->stamp_when_read;
    recording = NULL;
}

void file_watch_note(const char *path)
{
    if (recording && g_hash_table_add(recording->paths, g_strdup(path)))
        recording->stamp_when_read += stamp_file(path);
}

void file_watch_note_glob(const char *pattern)
{
    if (recording && g_hash_table_add(recording->patterns, g_strdup(pattern)))
        recording->stamp_when_read += stamp_glob(pattern);
}

bool file_watch_has_settled_change(FileWatch *watch)
{
    const uint64_t before = watch->last_stamp;
    watch->last_stamp = stamp_all(watch->paths, stamp_file) + stamp_all(watch->patterns, stamp_glob);
    return watch->last_stamp != watch->stamp_when_read && watch->last_stamp == before;
}
