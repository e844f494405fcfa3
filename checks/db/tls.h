/* What a database URL and its connection ask of TLS. */
#pragma once

#include "common/url.h"

typedef enum {
    TLS_DISABLE,
    TLS_UNSTATED,
    TLS_PREFER, /* encrypts if the server offers it, and proves nothing */
    TLS_VERIFY_CA,
    TLS_VERIFY_FULL,
} TlsMode;

/* Reads `sslmode`. "require" verifies too, and so does a `ca_file` with no mode. */
MUST_CHECK bool tls_mode_of(const Url *url, const char *ca_file, TlsMode *mode, GError **error);
