/* The files that an @include names. */
#pragma once

#include "common/error.h"

/*
 * Their paths, in order of name, byte by byte. A relative `name` starts at the folder of `includer`. A glob gives only
 * files, and none whose name begins with a dot. It may give none, unless its folder cannot be read.
 */
GPtrArray *include_paths(const char *includer, const char *name, GError **error);
