#include "checks/db/postgresql/locking.h"

#include <glib.h>

char *postgresql_locking_statement(const char *select)
{
    return g_strconcat("SELECT 1 FROM (", select, ") AS locking LIMIT 0", NULL);
}
