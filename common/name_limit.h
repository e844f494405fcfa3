/* The length to which an engine, or a tool that loads it, cuts a name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t length; /* 0: none is known */
    bool in_bytes;   /* of UTF-8, and not in characters */
} NameLimit;
