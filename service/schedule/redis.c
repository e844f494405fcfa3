#include "service/schedule/redis.h"

#include "service/config/signal_settings.h"

#include <errno.h>
#include <poll.h>

/* After a failure to connect, callers get the same error for this long, so that 1,000 tables wait out one timeout. */
#define FAILURE_MEMORY (5 * G_TIME_SPAN_SECOND)

struct Redis {
    const SignalSettings *settings;
    redisContext *context;
    char *place;
    GError *failure;
    int64_t failed_at;
};

Redis *redis_new(const SignalSettings *settings)
{
    Redis *redis = g_new0(Redis, 1);
    redis->settings = settings;
    return redis;
}

static void disconnect(Redis *redis)
{
    g_clear_pointer(&redis->context, redisFree);
}

void redis_free(Redis *redis)
{
    disconnect(redis);
    g_clear_error(&redis->failure);
    g_free(redis->place);
    g_free(redis);
}

static bool fail_connection(Redis *redis, GError **error)
{
    const redisContext *context = redis->context;
    bool timed_out = context->err == REDIS_ERR_IO && (errno == EAGAIN || errno == EINTR);
    g_clear_error(&redis->failure);
    error_set(&redis->failure, ERROR_UNREACHABLE, "cannot reach Redis at %s: %s", redis->place,
              timed_out ? "it does not answer" : context->errstr);
    redis->failed_at = timed_out || errno == ETIMEDOUT ? g_get_monotonic_time() : 0;
    g_propagate_error(error, g_error_copy(redis->failure));
    disconnect(redis);
    return false;
}

bool redis_refused(Redis *redis, const redisReply *reply, GError **error)
{
    bool denied = g_str_has_prefix(reply->str, "NOAUTH") || g_str_has_prefix(reply->str, "WRONGPASS");
    error_set(error, ERROR_UNREACHABLE, "Redis at %s refused: %s%s", redis->place, reply->str,
              denied ? " Check the user and password in `signals`." : "");
    disconnect(redis);
    return false;
}

void redis_send(Redis *redis, const char *const *words)
{
    redisAppendCommandArgv(redis->context, (int)g_strv_length((char **)words), (const char **)words, NULL);
}

redisReply *redis_receive(Redis *redis, GError **error)
{
    void *reply = NULL;
    errno = 0;
    if (redisGetReply(redis->context, &reply) != REDIS_OK)
        fail_connection(redis, error);
    return reply;
}

redisReply *redis_call(Redis *redis, const char *const *words, GError **error)
{
    redis_send(redis, words);
    g_autoptr(redisReply) reply = redis_receive(redis, error);
    if (!reply || (reply->type == REDIS_REPLY_ERROR && !redis_refused(redis, reply, error)))
        return NULL;
    return g_steal_pointer(&reply);
}

bool redis_run(Redis *redis, const char *const *words, GError **error)
{
    g_autoptr(redisReply) reply = redis_call(redis, words, error);
    return reply != NULL;
}

static bool log_in(Redis *redis, const RedisAddress *address, GError **error)
{
    const char *user = redis->settings->user ? redis->settings->user : address->user;
    const char *password = redis->settings->password ? redis->settings->password : address->password;
    if (user && !redis_run(redis, WORDS("AUTH", user, password ? password : ""), error))
        return false;
    if (!user && password && *password && !redis_run(redis, WORDS("AUTH", password), error))
        return false;
    g_autofree char *database = g_strdup_printf("%u", address->database);
    return address->database == 0 || redis_run(redis, WORDS("SELECT", database), error);
}

static bool connect_anew(Redis *redis, GError **error)
{
    g_autoptr(RedisAddress) address = redis_address_parse(redis->settings->url, error);
    if (!address)
        return false;
    GTimeSpan span = redis->settings->timeout;
    struct timeval timeout = {.tv_sec = span / G_USEC_PER_SEC, .tv_usec = span % G_USEC_PER_SEC};
    g_free(redis->place);
    redis->place = address->host ? g_strdup_printf("%s:%d", address->host, address->port) : g_strdup(address->socket);
    redis->context = address->host ? redisConnectWithTimeout(address->host, address->port, timeout)
                                   : redisConnectUnixWithTimeout(address->socket, timeout);
    if (redis->context->err || redisSetTimeout(redis->context, timeout) != REDIS_OK)
        return fail_connection(redis, error);
    return log_in(redis, address, error);
}

bool redis_ready(Redis *redis, GError **error)
{
    /* Between exchanges, the only thing to read is the server's goodbye. */
    if (redis->context && poll(&(struct pollfd){.fd = redis->context->fd, .events = POLLIN}, 1, 0) != 0)
        disconnect(redis);
    if (redis->context)
        return true;
    if (redis->failed_at && g_get_monotonic_time() - redis->failed_at < FAILURE_MEMORY) {
        g_propagate_error(error, g_error_copy(redis->failure));
        return false;
    }
    return connect_anew(redis, error);
}
