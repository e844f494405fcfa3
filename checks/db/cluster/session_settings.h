/* The `session` option of a cluster's URL: name=value,name=value */
#pragma once

#include "common/url.h"

/* From names to values; empty without the option. Names hold only letters, digits and . _ - */
GHashTable *url_session_settings(const Url *url, GError **error);
