#include "service/console/http/token_limit.h"

#include <arpa/inet.h>
#include <string.h>

typedef struct {
    char *name;
    int64_t until;
    bool was_refused;
    size_t different;
    struct {
        Fingerprint token;
        int64_t uses;
    } wrong[MAX_WRONG_TOKENS];
} CountedClient;

static GMutex lock;
static GHashTable *by_name;
static GQueue oldest_first = G_QUEUE_INIT;

static char *client_name(const char *address)
{
    struct in6_addr parsed;
    if (inet_pton(AF_INET6, address, &parsed) != 1)
        return g_strdup(address);
    if (!IN6_IS_ADDR_V4MAPPED(&parsed))
        memset(parsed.s6_addr + sizeof parsed / 2, 0, sizeof parsed / 2);
    char text[INET6_ADDRSTRLEN];
    return g_strdup(inet_ntop(AF_INET6, &parsed, text, sizeof text));
}

static void forget_old_clients(int64_t now)
{
    for (CountedClient *oldest = NULL; (oldest = g_queue_peek_head(&oldest_first)); g_free(oldest)) {
        if (oldest->until > now && oldest_first.length <= MAX_COUNTED_CLIENTS)
            break;
        g_queue_pop_head(&oldest_first);
        g_hash_table_remove(by_name, oldest->name);
    }
}

static CountedClient *add_client(const char *name, int64_t now)
{
    CountedClient *client = g_new(CountedClient, 1);
    *client = (CountedClient){.name = g_strdup(name), .until = now + TOKEN_LIMIT_PERIOD};
    g_hash_table_insert(by_name, client->name, client);
    g_queue_push_tail(&oldest_first, client);
    return client;
}

/* Returns how often the client has sent it. */
static int64_t add_wrong_token(CountedClient *client, Fingerprint token)
{
    size_t i = 0;
    while (i < client->different && !fingerprint_equal(client->wrong[i].token, token))
        i++;
    client->different = MAX(client->different, i + 1);
    client->wrong[i].token = token;
    return ++client->wrong[i].uses;
}

static TokenLimit refuse(CountedClient *client, int64_t now)
{
    const TokenLimit limit = {.wait = client->until - now, .is_first = !client->was_refused};
    client->was_refused = true;
    return limit;
}

TokenLimit token_limit_count(const char *address, Fingerprint token, bool is_right, int64_t now)
{
    g_autofree char *name = client_name(address);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!by_name)
        by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    forget_old_clients(now);
    CountedClient *client = g_hash_table_lookup(by_name, name);
    if (client && client->different == MAX_WRONG_TOKENS)
        return refuse(client, now);
    if (is_right)
        return (TokenLimit){0};
    if (!client)
        client = add_client(name, now);
    return add_wrong_token(client, token) > MAX_WRONG_TOKENS ? refuse(client, now) : (TokenLimit){0};
}
