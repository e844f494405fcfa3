/* Any text as the URL of a database, the history or Redis. Nothing is connected to. */
#include "checks/db/db.h"
#include "common/secret.h"
#include "common/url.h"
#include "service/config/signal_settings.h"
#include "service/history/store.h"
#include "tests/fuzz/fuzz.h"

/* These stand in for secret.c, whose list of passwords would grow with every input. */
void secret_register(G_GNUC_UNUSED const char *secret)
{
}

char *secret_scrub(const char *text)
{
    return g_strdup(text);
}

/* Any password, once escaped, arrives as it was and moves no other part. */
static void check_as_password(const char *password)
{
    g_autofree char *escaped = g_uri_escape_string(password, NULL, false);
    g_autofree char *text = g_strdup_printf("mysql://recon:%s@db:3306/shop", escaped);
    g_autoptr(Url) url = url_parse(text, NULL, NULL);
    g_assert(url != NULL && g_strcmp0(url->password, *password ? password : NULL) == 0);
    g_assert(g_str_equal(url->host, "db") && url->port == 3306 && g_str_equal(url->path, "shop"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    GError *error = NULL;
    g_autoptr(Url) url = url_parse(text, NULL, &error);
    if (fuzz_outcome(url != NULL, &error))
        g_assert(url->scheme != NULL && url->path != NULL && url->port >= 0 && url->port <= UINT16_MAX);
    fuzz_outcome(db_check_url(text, &error), &error);
    fuzz_outcome(store_check_url(text, &error), &error);
    g_autoptr(RedisAddress) address = redis_address_parse(text, &error);
    fuzz_outcome(address != NULL, &error);
    check_as_password(text);
    return 0;
}
