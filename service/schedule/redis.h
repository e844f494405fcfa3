/* One connection to Redis, made on first use and again after a failure. One thread at a time uses it. */
#pragma once

#include "service/config/config.h"

#include <hiredis/hiredis.h>

typedef struct Redis Redis;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

Redis *redis_new(const SignalSettings *settings);
void redis_free(Redis *redis);

/* Connects if need be. Call it before each exchange, since a connection that sat idle may have been closed. */
MUST_CHECK bool redis_ready(Redis *redis, GError **error);

/* Queues a command; redis_receive() gives the replies in order, refusals among them. */
void redis_send(Redis *redis, const char *const *words);
redisReply *redis_receive(Redis *redis, GError **error);

/* One command and its reply. A refusal is an error, and ends the connection with any transaction on it. */
redisReply *redis_call(Redis *redis, const char *const *words, GError **error);
MUST_CHECK bool redis_run(Redis *redis, const char *const *words, GError **error);

/* Makes an error of a refusal, and ends the connection. Always false. */
bool redis_refused(Redis *redis, const redisReply *reply, GError **error);
