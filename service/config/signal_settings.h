/* The `signals` section, and the address of its Redis. */
#pragma once

#include "service/config/config.h"

extern const Setting signal_settings[];

typedef struct {
    char *host; /* NULL for a socket */
    int port;
    char *socket;
    char *user;
    char *password;
    unsigned database;
} RedisAddress;

/* redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or unix:///PATH[?db=DB]. */
RedisAddress *redis_address_parse(const char *url, GError **error);
void redis_address_free(RedisAddress *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RedisAddress, redis_address_free)
