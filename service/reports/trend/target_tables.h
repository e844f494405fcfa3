/* The one part of the review that is not from the history: the tables of the targets that nothing checks. */
#pragma once

#include "service/config/tables.h"

#include <jansson.h>

/*
 * An object of `tables` and `errors`, each a list of objects with a `connection`. A target that cannot be listed is an
 * error, and does not hide the others. One whose secret is not set is not connected to.
 */
json_t *review_target_tables(const TableSet *checked);
