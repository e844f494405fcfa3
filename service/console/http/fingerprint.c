#include "service/console/http/fingerprint.h"

#include <glib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <string.h>

Fingerprint fingerprint_of(const char *secret)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)secret, (gssize)strlen(secret));
    Fingerprint fingerprint;
    g_checksum_get_digest(checksum, fingerprint.bytes, &(gsize){sizeof fingerprint.bytes});
    return fingerprint;
}

bool fingerprint_equal(Fingerprint a, Fingerprint b)
{
    return CRYPTO_memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

char *random_secret(void)
{
    uint8_t bytes[32];
    if (RAND_bytes(bytes, sizeof bytes) != 1)
        g_error("the system gives no random numbers");
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
}
