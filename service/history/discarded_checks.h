/* The `discarded_checks` table: checks that finished, but whose result says nothing of their partition. */
#pragma once

#include "service/history/results.h"

MUST_CHECK bool discarded_checks_add(Store *store, const TableResult *result, const CheckContext *context,
                                     const char *reason, GError **error);
