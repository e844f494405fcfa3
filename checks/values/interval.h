/* Intervals. The canonical spelling is PostgreSQL's usual one: 1 year 2 mons -3 days +04:05:06. */
#pragma once

#include "checks/values/notation.h"

/* Against an interval or text. */
extern const NotationReader interval_reader;

/* Against a time, which an interval equals only if it has no months or days. */
extern const NotationReader interval_time_reader;
