/* The hash function that a server computes for pushdown and for samples. */
#pragma once

typedef enum { HASH_AUTO, HASH_MD5, HASH_SHA256, HASH_CRC32, HASH_KINDS } HashKind;
