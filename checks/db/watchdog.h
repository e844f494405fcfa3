/* Stops a statement when it times out or the process is interrupted. One thread polls all running statements. */
#pragma once

#include "checks/db/db.h"

/* Until watchdog_release(), sets db->stop and calls the driver's `wake` after `limit` or on an interrupt. */
void watchdog_watch(Db *db, GTimeSpan limit);
void watchdog_release(Db *db);
