#include "service/config/console_certificate.h"

enum { PEM_MAX_BYTES = 1 << 20 };

static gnutls_datum_t datum_of(const GString *text)
{
    return (gnutls_datum_t){.data = (unsigned char *)text->str, .size = (unsigned)text->len};
}

static bool load(ConsoleCertificate *certificate, const ConsoleSettings *console, GError **error)
{
    certificate->chain = file_read_limited(console->tls_cert, PEM_MAX_BYTES, error);
    if (!certificate->chain)
        return FAIL_WITHIN(error, "console.tls_cert: ");
    certificate->key = file_read_limited(console->tls_key, PEM_MAX_BYTES, error);
    if (!certificate->key)
        return FAIL_WITHIN(error, "console.tls_key: ");
    const gnutls_datum_t chain = datum_of(certificate->chain);
    const gnutls_datum_t key = datum_of(certificate->key);
    int status = gnutls_certificate_allocate_credentials(&certificate->credentials);
    if (status >= 0)
        status = gnutls_certificate_set_x509_key_mem(certificate->credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
    return status >= 0 ||
           FAIL(error, ERROR_USAGE, "%s and %s are not a certificate and its key, in PEM and with no passphrase: %s",
                console->tls_cert, console->tls_key, gnutls_strerror(status));
}

ConsoleCertificate *console_certificate_load(const ConsoleSettings *console, GError **error)
{
    g_autoptr(ConsoleCertificate) certificate = g_new0(ConsoleCertificate, 1);
    certificate->references = 1;
    return load(certificate, console, error) ? g_steal_pointer(&certificate) : NULL;
}

ConsoleCertificate *console_certificate_ref(ConsoleCertificate *certificate)
{
    g_atomic_int_inc(&certificate->references);
    return certificate;
}

void console_certificate_unref(ConsoleCertificate *certificate)
{
    if (!certificate || !g_atomic_int_dec_and_test(&certificate->references))
        return;
    g_clear_pointer(&certificate->credentials, gnutls_certificate_free_credentials);
    if (certificate->chain)
        g_string_free(certificate->chain, true);
    if (certificate->key)
        g_string_free(certificate->key, true);
    g_free(certificate);
}
