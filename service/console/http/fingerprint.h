/* Secrets are compared by their SHA-256, so that the time taken tells nothing of their text or their length. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[32];
} Fingerprint;

Fingerprint fingerprint_of(const char *secret);
bool fingerprint_equal(Fingerprint a, Fingerprint b);

/* A new secret: 256 random bits, in hexadecimal. */
char *random_secret(void);
