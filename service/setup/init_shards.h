/* Tables that are shards of one. */
#pragma once

#include "service/setup/proposal.h"

typedef struct {
    char *schema;
    char *name;         /* without the numbers */
    GPtrArray *members; /* Proposal */
    bool grows;         /* the numbers are years or months */
} ShardFamily;

/* ShardFamily: two or more of `proposals` whose names differ only in the numbers that end them. */
GPtrArray *shard_families(const GPtrArray *proposals);

/* A glob for these [schema.]names that picks `count` tables on these connections together; or NULL. */
char *shards_glob(const GPtrArray *names, DbPool *const *connections, guint connection_count, guint count);
