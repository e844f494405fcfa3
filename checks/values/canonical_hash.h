/* Hashes of a row's canonical bytes that do not copy its long values, as writing those bytes out would. */
#pragma once

#include "checks/values/canonical.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Equal to XXH3 of what canonical_write() writes for these values in turn. */
uint64_t canonical_hash64(const CanonicalValue *values, size_t count);
XXH128_hash_t canonical_hash128(const CanonicalValue *values, size_t count);
