#include "checks/scan/spill.h"

#include "common/temp_file.h"

#include <errno.h>
#include <unistd.h>

Spill *spill_new(ResourceBudget *budget)
{
    Spill *spill = g_new0(Spill, 1);
    spill->budget = budget;
    spill->file = -1;
    return spill;
}

void spill_free(Spill *spill)
{
    if (spill != NULL && spill->file >= 0)
        close(spill->file);
    g_free(spill);
}

static const char *folder_of(const ResourceBudget *budget)
{
    return budget->limits.spill_dir != NULL ? budget->limits.spill_dir : g_get_tmp_dir();
}

bool spill_fail(const ResourceBudget *budget, GError **error)
{
    const char *reason = g_strerror(errno);
    return FAIL(error, ERROR_FAILED, "cannot keep rows in %s: %s; make room there, or change `spill_dir` or `memory`",
                folder_of(budget), reason);
}

int spill_open_file(const ResourceBudget *budget, GError **error)
{
    const int file = temp_file_open(folder_of(budget));
    if (file < 0)
        spill_fail(budget, error);
    return file;
}

static int file_of(Spill *spill, GError **error)
{
    g_mutex_lock(&spill->lock);
    if (spill->file < 0)
        spill->file = spill_open_file(spill->budget, error);
    const int file = spill->file;
    g_mutex_unlock(&spill->lock);
    return file;
}

uint64_t spill_reserve(Spill *spill, uint64_t length)
{
    return atomic_fetch_add(&spill->size, length);
}

bool spill_write(Spill *spill, uint64_t offset, const char *data, size_t length, GError **error)
{
    const int file = file_of(spill, error);
    if (file < 0)
        return false;
    return temp_file_write(file, offset, data, length) ? true : spill_fail(spill->budget, error);
}

bool spill_read(Spill *spill, uint64_t offset, char *data, size_t length, GError **error)
{
    const int file = file_of(spill, error);
    if (file < 0)
        return false;
    return temp_file_read(file, offset, data, length) ? true : spill_fail(spill->budget, error);
}
