#include "service/schedule/signals.h"

#include "common/template.h"
#include "service/schedule/redis.h"

#include <inttypes.h>

/* One byte past the limit, to tell a value that passes it. */
#define READ_SIGNAL(key) WORDS("GETRANGE", key, "0", "4096")
G_STATIC_ASSERT(SIGNAL_MAX_BYTES == 4096);

enum { MAX_RACES = 100 };

struct Signals {
    const Config *config;
    Redis *redis;
    GMutex mutex;
};

Signals *signals_new(const Config *config)
{
    if (!config->signals.configured)
        return NULL;
    Signals *signals = g_new0(Signals, 1);
    signals->config = config;
    signals->redis = redis_new(&config->signals);
    g_mutex_init(&signals->mutex);
    return signals;
}

void signals_free(Signals *signals)
{
    if (!signals)
        return;
    redis_free(signals->redis);
    g_mutex_clear(&signals->mutex);
    g_free(signals);
}

static char *fill_key(const char *pattern, const char *table, const char *partition)
{
    return template_replace(pattern, "table", table, "partition", partition, NULL);
}

static char *make_key(const char *pattern, const char *table, Partition partition)
{
    char label[PARTITION_LABEL_SIZE];
    return fill_key(pattern, table, partition_label(partition, label));
}

char *signals_key(const Signals *signals, const char *table, Partition partition)
{
    return make_key(signals->config->signals.key, table, partition);
}

/* `text`, unless NULL, gets the value as it stands. */
static bool receive_signal(Signals *signals, Signal *signal, char **text, GError **error)
{
    *signal = signal_none();
    g_autoptr(redisReply) reply = redis_receive(signals->redis, error);
    if (!reply)
        return false;
    if (reply->type == REDIS_REPLY_ERROR && !g_str_has_prefix(reply->str, "WRONGTYPE"))
        return redis_refused(signals->redis, reply, error);
    *signal = signal_parse(reply->str, reply->str ? reply->len : 0, signals->config->timezone);
    if (text)
        *text = g_strdup(reply->str);
    return true;
}

static bool fetch(Signals *signals, const char *key, Signal *signal, char **text, GError **error)
{
    redis_send(signals->redis, READ_SIGNAL(key));
    return receive_signal(signals, signal, text, error);
}

/* Both keys change together, or, if the watched signal was set meanwhile, neither does. */
typedef struct {
    const char *key;
    const char *value; /* NULL leaves the signal as it is */
    int64_t life_ms;   /* 0 or less: for ever */
    const char *verdict_key;
    const char *verdict; /* NULL deletes it */
} Change;

static bool queue_set(Redis *redis, const char *key, const char *value, int64_t life_ms, GError **error)
{
    g_autofree char *life = g_strdup_printf("%" PRId64, life_ms);
    return redis_run(redis, WORDS("SET", key, value, life_ms > 0 ? "PX" : NULL, life), error);
}

static bool commit(Signals *signals, const Change *change, bool *committed, GError **error)
{
    Redis *redis = signals->redis;
    int64_t keep_ms = signals->config->signals.keep / G_TIME_SPAN_MILLISECOND;
    if (!redis_run(redis, WORDS("MULTI"), error) ||
        (change->value && !queue_set(redis, change->key, change->value, change->life_ms, error)) ||
        !(change->verdict ? queue_set(redis, change->verdict_key, change->verdict, keep_ms, error)
                          : redis_run(redis, WORDS("DEL", change->verdict_key), error)))
        return false;
    g_autoptr(redisReply) reply = redis_call(redis, WORDS("EXEC"), error);
    *committed = reply && reply->type == REDIS_REPLY_ARRAY;
    return reply != NULL;
}

/* Reads the signal under WATCH, with the time that its key has left to live. */
static bool watch(Signals *signals, Change *change, Signal *signal, char **text, GError **error)
{
    if (!redis_run(signals->redis, WORDS("WATCH", change->key), error) ||
        !fetch(signals, change->key, signal, text, error))
        return false;
    g_autoptr(redisReply) life = redis_call(signals->redis, WORDS("PTTL", change->key), error);
    change->life_ms = life ? life->integer : 0;
    return life != NULL;
}

bool signal_is_unseen(const Signal *signal)
{
    return signal->status != SIGNAL_NONE && !signal_sync_id(signal);
}

static bool stamp(Signals *signals, Change change, Signal *signal, GError **error)
{
    for (int race = 0; race < MAX_RACES; race++) {
        g_autofree char *text = NULL;
        if (!watch(signals, &change, signal, &text, error))
            return false;
        if (!signal_is_unseen(signal))
            return redis_run(signals->redis, WORDS("UNWATCH"), error);
        signal_stamp(signal);
        g_autofree char *value = signal_format(signal, text);
        change.value = value;
        bool committed = false;
        if (!commit(signals, &change, &committed, error) || committed)
            return committed;
    }
    return FAIL(error, ERROR_UNREACHABLE, "the signal at %s is set again and again", change.key);
}

bool signals_read(Signals *signals, const char *table, Partition partition, Signal *signal, GError **error)
{
    g_autofree char *key = signals_key(signals, table, partition);
    g_autofree char *verdict_key = make_key(signals->config->signals.verdict_key, table, partition);
    g_mutex_lock(&signals->mutex);
    bool read =
        redis_ready(signals->redis, error) && fetch(signals, key, signal, NULL, error) &&
        (!signal_is_unseen(signal) || stamp(signals, (Change){.key = key, .verdict_key = verdict_key}, signal, error));
    g_mutex_unlock(&signals->mutex);
    return read;
}

static bool fetch_all(Signals *signals, const TablePartition *partitions, size_t count, Signal *found, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *key = signals_key(signals, partitions[i].table, partitions[i].partition);
        redis_send(signals->redis, READ_SIGNAL(key));
    }
    for (size_t i = 0; i < count; i++)
        if (!receive_signal(signals, &found[i], NULL, error))
            return false;
    return true;
}

bool signals_peek(Signals *signals, const TablePartition *partitions, size_t count, Signal *found, GError **error)
{
    g_mutex_lock(&signals->mutex);
    bool read = redis_ready(signals->redis, error) && fetch_all(signals, partitions, count, found, error);
    g_mutex_unlock(&signals->mutex);
    return read;
}

bool signals_check(Signals *signals, GError **error)
{
    Signal signal;
    return signals_read(signals, "odsrecon-validate", (Partition){0}, &signal, error);
}

bool signals_write(Signals *signals, const char *table, Partition partition, const Signal *signal, GError **error)
{
    g_autofree char *key = signals_key(signals, table, partition);
    g_autofree char *verdict_key = make_key(signals->config->signals.verdict_key, table, partition);
    g_autofree char *value = signal_format(signal, NULL);
    Change change = {.key = key, .value = value, .verdict_key = verdict_key};
    bool committed = false;
    g_mutex_lock(&signals->mutex);
    bool written = redis_ready(signals->redis, error) && commit(signals, &change, &committed, error);
    g_mutex_unlock(&signals->mutex);
    return written;
}

/* Another process may settle the same signal under our WATCH, so a lost race is run again. */
static bool publish(Signals *signals, Change change, const Publication *publication, GError **error)
{
    bool committed = false;
    if (!publication->signal)
        return commit(signals, &change, &committed, error);
    for (int race = 0; race < MAX_RACES && !committed; race++) {
        Signal current;
        g_autofree char *text = NULL;
        if (!watch(signals, &change, &current, &text, error))
            return false;
        if (signal_is_unseen(&current) || strcmp(current.sync_id, publication->signal->sync_id) != 0)
            return redis_run(signals->redis, WORDS("UNWATCH"), error);
        const bool settles = publication->settle && !current.settled && current.status != SIGNAL_NONE &&
                             current.status != SIGNAL_INVALID;
        current.settled = true;
        g_autofree char *value = settles ? signal_format(&current, text) : NULL;
        change.value = value;
        if (change.life_ms <= 0 && current.status != SIGNAL_RUNNING)
            change.life_ms = signals->config->signals.keep / G_TIME_SPAN_MILLISECOND;
        if (!commit(signals, &change, &committed, error))
            return false;
    }
    return true;
}

bool signals_publish(Signals *signals, const char *table, Partition partition, const Publication *publication,
                     GError **error)
{
    g_autofree char *key = signals_key(signals, table, partition);
    g_autofree char *verdict_key = make_key(signals->config->signals.verdict_key, table, partition);
    Change change = {.key = key, .verdict_key = verdict_key, .verdict = publication->verdict};
    g_mutex_lock(&signals->mutex);
    bool published = redis_ready(signals->redis, error) && publish(signals, change, publication, error);
    g_mutex_unlock(&signals->mutex);
    return published;
}

static GRegex *key_regex(const char *pattern)
{
    g_autofree char *escaped = g_regex_escape_string(pattern, -1);
    g_autoptr(GString) text = g_string_new(escaped);
    g_string_replace(text, "\\{table\\}", "(?<table>.+)", 1);
    g_string_replace(text, "\\{partition\\}", "(?<partition>[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2})?)", 1);
    g_string_append_c(text, '$');
    return g_regex_new(text->str, G_REGEX_ANCHORED | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
}

static char *key_glob(const char *pattern)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (; *pattern; pattern++)
        g_string_append_printf(escaped, "%s%c", strchr("*?[]\\", *pattern) ? "\\" : "", *pattern);
    return fill_key(escaped->str, "*", "*");
}

static void add_key(GArray *found, const GRegex *regex, const char *key)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(key, -1, NULL) || !g_regex_match(regex, key, 0, &match))
        return;
    g_autofree char *label = g_match_info_fetch_named(match, "partition");
    Signalled signalled = {0};
    if (!partition_parse(label, &signalled.partition, NULL))
        return;
    signalled.table = g_match_info_fetch_named(match, "table");
    g_array_append_val(found, signalled);
}

static bool add_open_keys(Signals *signals, const redisReply *keys, const GRegex *regex, GArray *found, GError **error)
{
    for (size_t i = 0; i < keys->elements; i++)
        redis_send(signals->redis, READ_SIGNAL(keys->element[i]->str));
    for (size_t i = 0; i < keys->elements; i++) {
        Signal signal;
        if (!receive_signal(signals, &signal, NULL, error))
            return false;
        if (signal.status != SIGNAL_NONE && !signal.settled)
            add_key(found, regex, keys->element[i]->str);
    }
    return true;
}

static bool scan(Signals *signals, GArray *found, GError **error)
{
    g_autoptr(GRegex) regex = key_regex(signals->config->signals.key);
    g_autofree char *glob = key_glob(signals->config->signals.key);
    char cursor[32] = "0";
    do {
        g_autoptr(redisReply) page =
            redis_call(signals->redis, WORDS("SCAN", cursor, "MATCH", glob, "COUNT", "2000"), error);
        if (!page)
            return false;
        if (page->elements != 2 || !page->element[0]->str)
            return FAIL(error, ERROR_UNREACHABLE, "the server at signals.url does not answer SCAN as Redis does");
        g_strlcpy(cursor, page->element[0]->str, sizeof cursor);
        if (!add_open_keys(signals, page->element[1], regex, found, error))
            return false;
    } while (strcmp(cursor, "0") != 0);
    return true;
}

static void clear_signalled(void *signalled)
{
    g_free(((Signalled *)signalled)->table);
}

GArray *signals_list_open(Signals *signals, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Signalled));
    g_array_set_clear_func(found, clear_signalled);
    g_mutex_lock(&signals->mutex);
    bool listed = redis_ready(signals->redis, error) && scan(signals, found, error);
    g_mutex_unlock(&signals->mutex);
    return listed ? g_steal_pointer(&found) : NULL;
}
