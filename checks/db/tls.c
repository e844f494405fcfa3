#include "checks/db/tls.h"

bool tls_mode_of(const Url *url, const char *ca_file, TlsMode *mode, GError **error)
{
    static const struct {
        const char *name;
        TlsMode mode;
    } modes[] = {{"disable", TLS_DISABLE},     {"prefer", TLS_PREFER},       {"allow", TLS_PREFER},
                 {"require", TLS_VERIFY_FULL}, {"verify-ca", TLS_VERIFY_CA}, {"verify-full", TLS_VERIFY_FULL}};
    const char *name = url_option(url, "sslmode");
    *mode = ca_file != NULL ? TLS_VERIFY_FULL : TLS_UNSTATED;
    if (name == NULL)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (g_ascii_strcasecmp(name, modes[i].name) == 0) {
            *mode = modes[i].mode;
            return true;
        }
    }
    return FAIL(error, ERROR_USAGE, "sslmode is disable, prefer, require, verify-ca or verify-full, not '%s'", name);
}
