#include "alerting/signing.h"

#include <glib.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <string.h>

#define WEBHOOK_PREFIX "whsec_"
#define WEBHOOK_SECRET "(" WEBHOOK_PREFIX ")?[A-Za-z0-9+/]{2,}={0,2}"

static char *sign(const void *key, size_t key_length, const char *text)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    HMAC(EVP_sha256(), key, (int)key_length, (const unsigned char *)text, strlen(text), digest, NULL);
    return g_base64_encode(digest, sizeof digest);
}

char *sign_dingtalk(const char *secret, int64_t unix_milliseconds)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT "\n%s", unix_milliseconds, secret);
    return sign(secret, strlen(secret), text);
}

char *sign_feishu(const char *secret, int64_t unix_seconds)
{
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT "\n%s", unix_seconds, secret);
    return sign(key, strlen(key), "");
}

char *sign_webhook(const char *secrets, const char *id, int64_t unix_seconds, const char *body)
{
    g_autofree char *text = g_strdup_printf("%s.%" G_GINT64_FORMAT ".%s", id, unix_seconds, body);
    g_auto(GStrv) each = g_strsplit(secrets, " ", -1);
    GString *signatures = g_string_new(NULL);
    for (char **secret = each; *secret; secret++) {
        /* GLib drops a last group that lacks its padding, and ignores padding beyond it. */
        const char *encoded = *secret + (g_str_has_prefix(*secret, WEBHOOK_PREFIX) ? strlen(WEBHOOK_PREFIX) : 0);
        g_autofree char *padded = g_strconcat(encoded, "==", NULL);
        gsize length = 0;
        g_autofree guchar *key = g_base64_decode(padded, &length);
        g_autofree char *signature = sign(key, length, text);
        g_string_append_printf(signatures, "%sv1,%s", secret == each ? "" : " ", signature);
    }
    return g_string_free(signatures, FALSE);
}

bool sign_webhook_secrets_are_valid(const char *secrets)
{
    return g_regex_match_simple("^" WEBHOOK_SECRET "( " WEBHOOK_SECRET ")*$", secrets, G_REGEX_DOLLAR_ENDONLY, 0);
}
