#include "service/alerts/config_incidents.h"

#include "alerting/channel.h"
#include "common/host.h"
#include "service/alerts/announce.h"
#include "service/history/outage_hosts.h"

/* How often a mistake that stays is written down again, so that its incident does not expire. */
#define RENEWAL G_TIME_SPAN_HOUR

typedef struct {
    Announcer announcer;
    const GPtrArray *to_report;
    const char *reporter;
    GHashTable *shared; /* the messages that several entries have, as from one profile or file */
    bool writing;
    bool has_news;
} IncidentSync;

/* An open incident that this config has reported. */
typedef struct {
    const Incident *incident;
    int64_t reported_at;
    bool by_others_too;
} Reported;

static Problem problem_of(const BrokenEntry *broken)
{
    return broken->connection ? PROBLEM_UNREACHABLE : PROBLEM_ERROR;
}

static char *key_of(Problem problem, const char *subject)
{
    return g_strconcat(problem_is_of_table(problem) ? "table " : "connection ", subject, NULL);
}

/* From each BrokenEntry to its incident's subject. Where two owners gave one id, each has an incident. */
static GHashTable *assign_subjects(const Config *config)
{
    GHashTable *subjects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) first_with = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < config->broken->len; i++) {
        BrokenEntry *broken = config->broken->pdata[i];
        const BrokenEntry *first = g_hash_table_lookup(first_with, broken->subject);
        const char *owner = broken->table.spec.owner;
        char *subject = NULL;
        if (broken->connection)
            subject = g_strdup(broken->connection);
        else if (first && owner && g_strcmp0(first->table.spec.owner, owner) != 0)
            subject = g_strdup_printf("%s (%s)", broken->subject, owner);
        else
            subject = g_strdup(broken->subject);
        if (!first && !broken->connection)
            g_hash_table_insert(first_with, (char *)broken->subject, broken);
        g_hash_table_insert(subjects, broken, subject);
    }
    return subjects;
}

static GHashTable *find_shared_messages(const Config *config)
{
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        if (!broken->connection && !g_hash_table_add(seen, (char *)broken->message))
            g_hash_table_add(shared, (char *)broken->message);
    }
    return shared;
}

/* One mistake is one page, however many tables it stops. */
static void join_shared_matter(const IncidentSync *sync, const BrokenEntry *broken, Incident *incident)
{
    if (!g_hash_table_contains(sync->shared, broken->message))
        return;
    g_autofree char *mistake = g_strjoin(" ", sync->reporter, broken->message, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, mistake, -1);
    incident_set_matter(incident, key, NULL);
}

static bool any_channel_covers(const Config *config, const TableResult *result)
{
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        const Channel *channel = config->channels->pdata[i];
        if (channel_covers(channel, result) && result->severity >= channel->severity)
            return true;
    }
    return false;
}

/* The mistake may be in what the channels go by. If none would be told, it goes out as of no table, to all. */
static bool report(const IncidentSync *sync, const BrokenEntry *broken, const char *subject, GError **error)
{
    const Announcer *announcer = &sync->announcer;
    const Problem problem = problem_of(broken);
    g_autoptr(TableResult) result = broken_entry_result(broken);
    g_autoptr(Incident) incident = NULL;
    if (!incident_find(announcer->store, problem, subject, NULL, &incident, error))
        return false;
    if (!incident) {
        g_warning("%s is not checked: %s", broken->subject, result->error);
        incident = incident_new(problem, subject, NULL, announcer->now);
        incident->owner = broken->connection ? NULL : g_strdup(result->owner);
        join_shared_matter(sync, broken, incident);
    }
    incident_update(incident, problem, MAX(incident->severity, result->severity), result->error, announcer->now);
    const bool is_routed = broken->connection || any_channel_covers(announcer->config, result);
    return announce_change(announcer, incident, is_routed ? result : NULL, error) &&
           outage_host_save(announcer->store, incident->id, sync->reporter, announcer->now, error);
}

static bool withdraw(const IncidentSync *sync, const Reported *reported, GError **error)
{
    if (reported->by_others_too)
        return outage_host_delete(sync->announcer.store, reported->incident->id, sync->reporter, error);
    return announce_end(&sync->announcer, reported->incident, (IncidentEnd){.resolution = RESOLUTION_RECOVERED}, error);
}

/* Reported, by key_of(). */
static GHashTable *find_reported(const IncidentSync *sync, const GPtrArray *reporters, const GPtrArray *open)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < reporters->len; i++) {
        OutageHost *entry = reporters->pdata[i];
        g_hash_table_insert(g_str_equal(entry->host, sync->reporter) ? own : others, entry->incident, entry);
    }
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < open->len; i++) {
        const Incident *incident = open->pdata[i];
        const OutageHost *entry = g_hash_table_lookup(own, incident->id);
        if (!entry)
            continue;
        const Reported reported = {.incident = incident,
                                   .reported_at = entry->failed_at,
                                   .by_others_too = g_hash_table_contains(others, incident->id)};
        g_hash_table_insert(found, key_of(incident->problem, incident->subject), g_memdup2(&reported, sizeof reported));
    }
    return found;
}

static bool is_up_to_date(const IncidentSync *sync, const Reported *reported, const BrokenEntry *broken)
{
    return reported && ABS(sync->announcer.now - reported->reported_at) < RENEWAL &&
           (reported->by_others_too || g_strcmp0(reported->incident->detail, broken->message) == 0);
}

static bool compare(IncidentSync *sync, GHashTable *reported, GError **error)
{
    const Config *config = sync->announcer.config;
    g_autoptr(GHashTable) subjects = assign_subjects(config);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sync->to_report->len; i++) {
        const BrokenEntry *broken = sync->to_report->pdata[i];
        const char *subject = g_hash_table_lookup(subjects, broken);
        char *key = key_of(problem_of(broken), subject);
        const bool is_known = is_up_to_date(sync, g_hash_table_lookup(reported, key), broken);
        const bool is_first = g_hash_table_add(seen, key);
        if (is_known || !(is_first || broken->connection))
            continue;
        sync->has_news = true;
        if (sync->writing && !report(sync, broken, subject, error))
            return false;
    }
    for (guint i = 0; i < config->broken->len; i++) {
        const BrokenEntry *broken = config->broken->pdata[i];
        g_autofree char *key = key_of(problem_of(broken), g_hash_table_lookup(subjects, broken));
        g_hash_table_remove(reported, key);
    }
    GHashTableIter each;
    void *mended = NULL;
    for (g_hash_table_iter_init(&each, reported); g_hash_table_iter_next(&each, NULL, &mended);) {
        sync->has_news = true;
        if (sync->writing && !withdraw(sync, mended, error))
            return false;
    }
    return true;
}

static bool read_and_compare(Store *store, void *context, GError **error)
{
    IncidentSync *sync = context;
    g_autoptr(GPtrArray) reporters = outage_hosts_list(store, error);
    if (!reporters)
        return false;
    bool has_reported = false;
    for (guint i = 0; i < reporters->len; i++)
        has_reported = has_reported || g_str_equal(((const OutageHost *)reporters->pdata[i])->host, sync->reporter);
    g_autoptr(GPtrArray) open = has_reported ? incidents_open(store, error) : g_ptr_array_new();
    if (!open)
        return false;
    g_autoptr(GHashTable) reported = find_reported(sync, reporters, open);
    return compare(sync, reported, error);
}

bool config_incidents_update(const Config *config, Store *store, const GPtrArray *to_report, GError **error)
{
    g_autofree char *host = host_name();
    g_autofree char *path = g_canonicalize_filename(config->path, NULL);
    g_autofree char *shown_path = g_filename_display_name(path);
    g_autofree char *reporter = g_strconcat(host, ":", shown_path, NULL);
    g_autoptr(GHashTable) shared = find_shared_messages(config);
    IncidentSync sync = {
        .announcer = announcer_new(config, store), .to_report = to_report, .reporter = reporter, .shared = shared};
    if (!read_and_compare(store, &sync, error))
        return false;
    sync.writing = true;
    return !sync.has_news || store_transact(store, read_and_compare, &sync, error);
}
