#include "common/folder.h"

#include <errno.h>
#include <unistd.h>

bool folder_check_writable(const char *path, bool may_create, GError **error)
{
    g_autofree char *inside = g_build_filename(path, ".", NULL);
    if (access(inside, W_OK | X_OK) == 0)
        return true;
    const int failure = errno;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    if (failure == ENOENT && may_create)
        return folder_check_writable(parent, true, error);
    return FAIL(error, ERROR_USAGE, "cannot write in %s: %s", path, g_strerror(failure));
}
