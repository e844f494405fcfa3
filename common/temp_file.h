/* Private files with no name, of which nothing is left however the process ends. A call that fails sets errno. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Creates the folder if it is missing. Returns a descriptor, or -1. */
int temp_file_open(const char *folder);

/* All the bytes, or false. */
MUST_CHECK bool temp_file_write(int file, uint64_t offset, const void *data, size_t length);
MUST_CHECK bool temp_file_read(int file, uint64_t offset, void *data, size_t length);
