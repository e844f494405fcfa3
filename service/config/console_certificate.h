/* The certificate and key of the console's own TLS. */
#pragma once

#include "service/config/console_settings.h"

#include <gnutls/gnutls.h>

typedef struct {
    GString *chain; /* PEM */
    GString *key;
    gnutls_certificate_credentials_t credentials;
    gint references;
} ConsoleCertificate;

/* Reads `tls_cert` and `tls_key`, which must be set. Fails unless the key is the certificate's. */
ConsoleCertificate *console_certificate_load(const ConsoleSettings *console, GError **error);

/* Thread-safe. */
ConsoleCertificate *console_certificate_ref(ConsoleCertificate *certificate);
void console_certificate_unref(ConsoleCertificate *certificate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConsoleCertificate, console_certificate_unref)
