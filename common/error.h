/* Errors are GError values in one domain; the kind decides whether to retry and what to alert. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RECON_ERROR (recon_error_quark())
#define MUST_CHECK G_GNUC_WARN_UNUSED_RESULT

typedef enum {
    ERROR_FAILED,      /* trying again will not help */
    ERROR_USAGE,       /* a wrong argument, setting, name, password or privilege */
    ERROR_UNREACHABLE, /* no connection could be made */
    ERROR_TRANSIENT,   /* a lost session, a deadlock, a lock wait: worth another try */
    ERROR_TIMEOUT,
    ERROR_INTERRUPTED,
} ErrorKind;

GQuark recon_error_quark(void);

/* Sets `error`, as valid UTF-8 with every registered secret removed. */
void error_set(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Both evaluate to false. FAIL sets the error; FAIL_WITHIN puts a prefix before the message of one that is set. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (g_prefix_error(__VA_ARGS__), false)

/* Marks it as a failure to connect to the connection of that name. Either may be NULL. */
void error_set_connection(GError *error, const char *connection);

/* NULL unless it is a failure to connect. */
const char *error_connection(const GError *error);

static inline bool error_is(const GError *error, ErrorKind kind)
{
    return error != NULL && error->domain == RECON_ERROR && error->code == (int)kind;
}

/* Whether the same request would fail again. False for a lost session, a timeout or an interrupt. */
static inline bool error_is_refusal(const GError *error)
{
    return error_is(error, ERROR_USAGE) || error_is(error, ERROR_FAILED);
}
