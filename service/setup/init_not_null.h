/* `not_null` rules, for the NOT NULL columns that cannot hold what a rule takes for NULL: '' or a zero date. */
#pragma once

#include "service/setup/proposal.h"

/* Follows init_propose_values(). Reads a table in SQLite, where a column of any type may hold those. */
void init_propose_not_null(DbPool *source, const Dialect *dialect, Proposal *proposal);
