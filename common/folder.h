#pragma once

#include "common/error.h"

/* Whether files can be created in the folder. With `may_create`, a missing folder passes if it could be created. */
MUST_CHECK bool folder_check_writable(const char *path, bool may_create, GError **error);
