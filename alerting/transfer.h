/* What HTTP and SMTP share of libcurl. */
#pragma once

#include "common/error.h"

#include <curl/curl.h>

typedef struct curl_slist CurlList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CurlList, curl_slist_free_all)

/* A handle that speaks only `protocols`, verifies certificates, and gives up after `timeout` or on an interrupt. */
CURL *transfer_new(const char *url, const char *protocols, const char *ca_file, GTimeSpan timeout);

/* On failure, `error` says why and what to do. */
CURLcode transfer_run(CURL *handle, GError **error);

/* Parses a URL whose scheme is `plain` or `plain` with an s, and registers its secrets. */
GUri *transfer_parse_url(const char *url, const char *plain, GError **error);

/* What a server said, as one short line with no secret. */
char *transfer_quote(const char *said);
