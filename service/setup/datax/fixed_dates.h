/* A job that a scheduler wrote out for one night has dates where its template had variables. */
#pragma once

/*
 * The SQL with a variable for each date, if it has no variable and its dates pick one day. Else NULL: a lone bound or
 * a longer range is the same every night.
 */
char *fixed_dates_to_variables(const char *sql);
