/* scheme://user:password@host:port/path?option=value */
#pragma once

#include "common/error.h"

#include <stdint.h>

typedef struct {
    char *scheme;
    char *user; /* this, `password` and `host` are NULL if absent */
    char *password;
    char *host;
    int32_t port; /* 0 if absent */
    char *path;   /* decoded, without the leading slash; may be empty */
    GHashTable *options;
} Url;

/* Refuses an option that is not in `known_options`, unless that is NULL. Registers the password as a secret. */
Url *url_parse(const char *text, const char *const *known_options, GError **error);
void url_free(Url *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Url, url_free)

const char *url_option(const Url *url, const char *name);
