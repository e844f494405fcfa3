#include "common/error.h"

#include "common/secret.h"

typedef struct {
    const char *connection; /* interned */
} ReconErrorPrivate;

static void recon_error_private_init(ReconErrorPrivate *extra)
{
    extra->connection = NULL;
}

static void recon_error_private_copy(const ReconErrorPrivate *from, ReconErrorPrivate *to)
{
    *to = *from;
}

static void recon_error_private_clear(G_GNUC_UNUSED ReconErrorPrivate *extra)
{
}

G_DEFINE_EXTENDED_ERROR(ReconError, recon_error)

/* GLib's macro registers the domain on first use, without a lock, so use it before any thread exists. */
__attribute__((constructor)) static void register_error_domain(void)
{
    recon_error_quark();
}

void error_set_connection(GError *error, const char *connection)
{
    if (error != NULL && error->domain == RECON_ERROR)
        recon_error_get_private(error)->connection = g_intern_string(connection);
}

const char *error_connection(const GError *error)
{
    return error->domain == RECON_ERROR ? recon_error_get_private(error)->connection : NULL;
}

void error_set(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *scrubbed = secret_scrub(message);
    g_autofree char *valid = g_utf8_make_valid(scrubbed, -1);
    g_set_error_literal(error, RECON_ERROR, (int)kind, g_strchomp(valid));
}
