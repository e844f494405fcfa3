/*
 * A database that fails while it reads rows may quote one. The history keeps an error only as text, which incidents and
 * gates repeat, so that text has a mark: "reading shop.orders: ". Each query that reads rows must put it on its error.
 */
#pragma once

#include "common/error.h"

typedef enum { READ_ROWS, READ_CHECKSUMS } ReadKind;

/* `relation` is "connection.table". Returns false, as FAIL_WITHIN does. */
bool read_error_mark(GError **error, ReadKind kind, const char *relation);

/* The text with a notice in place of what may quote a row. NULL if nothing in it may. */
char *read_error_withhold(const char *text);
