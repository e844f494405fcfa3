/* The `history` setting: the URL of the history's database. */
#pragma once

#include "common/error.h"

/* Whether it is sqlite:PATH or postgresql://…, without opening it. Registers its password as a secret. */
MUST_CHECK bool store_check_url(const char *url, GError **error);

/* The file of a sqlite: URL; NULL for any other. */
const char *store_sqlite_path(const char *url);
