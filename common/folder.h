#pragma once

#include "common/error.h"

/* Whether files can be made in it, without making one. With `made_on_demand`, it is enough that it could be made. */
MUST_CHECK bool folder_check_writable(const char *path, bool made_on_demand, GError **error);
