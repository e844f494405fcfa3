/* How fast rows can come from a server, apart from how fast it can read them. */
#pragma once

#include "checks/db/db.h"

/* Bytes a second. A server hashes about twice as many on one core, so below this, pushdown clearly wins. */
#define FAST_LINK_SPEED 25e6

/* Bytes a second, or INFINITY if the server refuses the query. For PostgreSQL and MySQL. */
MUST_CHECK bool link_speed_measure(Db *db, double *speed, GError **error);
