#include "common/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int temp_file_open(const char *folder)
{
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return -1;
    g_autofree char *path = g_build_filename(folder, "odsrecon-XXXXXX", NULL);
    const int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0)
        unlink(path);
    return file;
}

bool temp_file_write(int file, uint64_t offset, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = pwrite(file, (const char *)data + done, length - done, (off_t)(offset + done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool temp_file_read(int file, uint64_t offset, void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got = pread(file, (char *)data + done, length - done, (off_t)(offset + done));
        if (got == 0)
            errno = EIO;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}
