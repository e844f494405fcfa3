/* The files that something was read from, to notice when one changes, appears or goes. For one thread. */
#pragma once

#include "common/error.h"

typedef struct FileWatch FileWatch;

FileWatch *file_watch_new(void);
void file_watch_free(FileWatch *watch);

/* Forgets its files. It gets those that this thread notes until file_watch_end(). */
void file_watch_begin(FileWatch *watch);
void file_watch_end(void);

/* Call them just before reading. They do nothing unless a watch has begun. `pattern` is one of glob(). */
void file_watch_note(const char *path);
void file_watch_note_glob(const char *pattern);

/* Whether they have changed, but not since the call before, so that a file is seldom read while it is written. */
bool file_watch_has_settled_change(FileWatch *watch);
