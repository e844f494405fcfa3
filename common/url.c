#include "common/url.h"

#include "common/secret.h"

void url_free(Url *url)
{
    if (url == NULL)
        return;
    if (url->options != NULL)
        g_hash_table_unref(url->options);
    g_free(url->scheme);
    g_free(url->user);
    g_free(url->password);
    g_free(url->host);
    g_free(url->path);
    g_free(url);
}

/* Replaces `*part` with what it encodes, or with NULL if it is empty. */
static bool decode(char **part)
{
    g_autofree char *encoded = g_steal_pointer(part);
    if (encoded == NULL || *encoded == '\0')
        return true;
    *part = g_uri_unescape_string(encoded, NULL);
    return *part != NULL;
}

/* An @ past the host means that a / ? or # in the password ended the host early. */
static bool has_stray_at(const char *path, const char *query, const char *fragment)
{
    const char *at = query != NULL ? strchr(query, '@') : NULL;
    return fragment != NULL || strchr(path, '@') != NULL ||
           (at != NULL && memchr(query, '=', (size_t)(at - query)) == NULL);
}

static bool split(const char *text, Url *url)
{
    g_autofree char *path = NULL;
    g_autofree char *query = NULL;
    g_autofree char *fragment = NULL;
    if (!g_uri_split_with_user(text, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED, &url->scheme, &url->user,
                               &url->password, NULL, &url->host, &url->port, &path, &query, &fragment, NULL))
        return false;
    if (url->scheme == NULL || has_stray_at(path, query, fragment) ||
        (url->host != NULL && strchr(url->host, '@') != NULL))
        return false;
    secret_register(url->password);
    url->port = MAX(url->port, 0);
    url->path = g_uri_unescape_string(path + (*path == '/'), NULL);
    url->options = g_uri_parse_params(query != NULL ? query : "", -1, "&", G_URI_PARAMS_NONE, NULL);
    if (url->path == NULL || url->options == NULL)
        return false;
    if (!decode(&url->user))
        return false;
    if (!decode(&url->password))
        return false;
    return decode(&url->host);
}

static bool check_options(const Url *url, const char *const *known, GError **error)
{
    GHashTableIter options;
    gpointer name = NULL;
    g_hash_table_iter_init(&options, url->options);
    while (g_hash_table_iter_next(&options, &name, NULL)) {
        if (!g_strv_contains(known, name)) {
            g_autofree char *list = g_strjoinv(", ", (char **)known);
            return FAIL(error, ERROR_USAGE, "a %s URL has no option '%s'; it takes %s", url->scheme, (const char *)name,
                        *list != '\0' ? list : "none");
        }
    }
    return true;
}

Url *url_parse(const char *text, const char *const *known_options, GError **error)
{
    g_autoptr(Url) url = g_new0(Url, 1);
    if (!split(text, url)) {
        /* The URL is not quoted: it could not be parsed, so its password cannot be found and hidden. */
        error_set(error, ERROR_USAGE,
                  "the URL is not of the form scheme://user:password@host:port/name?option=value; "
                  "within a part, write @ / ? # %% as %%40 %%2F %%3F %%23 %%25");
        return NULL;
    }
    secret_register(url->password);
    secret_register(url_option(url, "password"));
    secret_register(url_option(url, "sslpassword"));
    if (known_options != NULL && !check_options(url, known_options, error))
        return NULL;
    return g_steal_pointer(&url);
}

const char *url_option(const Url *url, const char *name)
{
    return g_hash_table_lookup(url->options, name);
}
