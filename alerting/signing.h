/* The services' signatures: each is the Base64 of an HMAC-SHA256. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

char *sign_dingtalk(const char *secret, int64_t unix_milliseconds);
char *sign_feishu(const char *secret, int64_t unix_seconds);

/* Standard Webhooks' "v1,…". Several secrets, separated by spaces, give as many signatures. */
char *sign_webhook(const char *secrets, const char *id, int64_t unix_seconds, const char *body);

/* Whether each secret is Base64, after an optional whsec_. */
bool sign_webhook_secrets_are_valid(const char *secrets);
