#pragma once

#include "common/error.h"

/* Whether files can be made in it, without making one. With `may_create`, it is enough that it could be made. */
MUST_CHECK bool folder_check_writable(const char *path, bool may_create, GError **error);
