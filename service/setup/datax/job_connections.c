#include "service/setup/datax/job_connections.h"

#include "common/interrupt.h"
#include "common/parallel.h"
#include "common/secret.h"
#include "service/config/expand.h"

#define NAME_BYTES G_CSET_a_2_z G_CSET_DIGITS "_"

/* RFC 2606 keeps this name from ever resolving. */
#define NO_WAREHOUSE "hive://hiveserver.invalid:10000/default"

enum { SERVERS_TRIED_AT_ONCE = 32, MAX_NAME_BYTES = 48 };

typedef struct {
    const JobLogin *login; /* NULL for the warehouse */
    DbPool *pool;
    char *url; /* with its variables filled in */
    char *written_url;
    char *comment;
} JobConnection;

struct JobConnections {
    const DataxRequest *request;
    GArray *list;          /* InitConnection */
    GArray *states;        /* JobConnection, in the same order */
    GHashTable *by_login;  /* one more than the index, by JobLogin */
    GHashTable *by_url;    /* the same, by URL */
    GHashTable *names;     /* how often each was wanted */
    GHashTable *variables; /* the ${NAME} of each user and password */
    GPtrArray *texts;
};

static const char *keep(JobConnections *connections, char *text)
{
    g_ptr_array_add(connections->texts, text);
    return text;
}

/* After its database, if a setting can have that name. */
static const char *new_name(JobConnections *connections, const char *database, Side side)
{
    g_autofree char *lower = g_ascii_strdown(database, (gssize)MIN(strlen(database), MAX_NAME_BYTES));
    const bool is_word = g_ascii_isalpha(*lower) && !g_str_equal(lower, "true") && !g_str_equal(lower, "false");
    char *name = g_strdup(is_word ? g_strcanon(lower, NAME_BYTES, '_') : side_name(side));
    for (guint count; (count = GPOINTER_TO_UINT(g_hash_table_lookup(connections->names, name))) > 0;) {
        char *numbered = g_strdup_printf("%s_%u", name, count + 1);
        g_hash_table_insert(connections->names, name, GUINT_TO_POINTER(count + 1));
        name = numbered;
    }
    g_hash_table_insert(connections->names, name, GUINT_TO_POINTER(1));
    return name;
}

/*
 * A job's ${NAME} stays. Any other password gets a variable, which connections with that password share; even $name
 * does, since it may be the password itself. A variable that is set wins, as it will when the config is used.
 */
static void set_password(JobConnections *connections, const char *password, InitConnection *connection)
{
    const bool is_variable = g_regex_match_simple("^\\$\\{\\w+\\}\\z", password, G_REGEX_RAW, 0);
    connection->password = is_variable ? password : g_hash_table_lookup(connections->variables, password);
    if (!connection->password) {
        g_autofree char *upper = g_ascii_strup(connection->spec.name, -1);
        connection->password = keep(connections, g_strdup_printf("${%s_PASSWORD}", upper));
        g_hash_table_insert(connections->variables, (char *)password, (char *)connection->password);
    }
    const char *set = keep(connections, expand_references(connection->password, NULL));
    connection->spec.password = set || is_variable ? set : password;
    secret_register(connection->spec.password);
}

static void add_connection(JobConnections *connections, const JobLogin *login, Side side)
{
    const char *url = login ? job_login_url(login)->url : "";
    void *found = g_hash_table_lookup(connections->by_url, url);
    if (!found) {
        InitConnection connection = {.spec = connections->request->side[side],
                                     .password = connections->request->passwords[side]};
        connection.spec.name = new_name(connections, login ? job_login_url(login)->database : "warehouse", side);
        if (login && !connection.spec.dialect)
            connection.spec.dialect = job_login_url(login)->dialect;
        if (login && login->password && !connection.password)
            set_password(connections, login->password, &connection);
        g_array_append_val(connections->list, connection);
        g_array_append_vals(connections->states, &(JobConnection){.login = login}, 1);
        found = GUINT_TO_POINTER(connections->list->len);
        g_hash_table_insert(connections->by_url, (char *)url, found);
    }
    g_hash_table_insert(connections->by_login, (void *)login, found);
}

/* Only a ${NAME} is left for the config to fill in. */
static char *escape_references(const char *url)
{
    g_autoptr(GRegex) other = g_regex_new("\\$\\{(?!\\w+\\})", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(other, url, -1, 0, "$${", 0, NULL);
}

/* `unreachable` holds the error of each server that did not answer, so that none is waited for twice. */
static bool try_url(InitConnection *connection, JobConnection *state, const JdbcUrl *url, GHashTable *unreachable,
                    GError **error)
{
    g_free(state->written_url);
    g_free(state->url);
    connection->written_url = state->written_url = escape_references(url->url);
    connection->spec.url = state->url = expand_references(state->written_url, error);
    if (!state->url || !db_check_url(state->url, error))
        return false;
    if (g_hash_table_contains(unreachable, url->server))
        return FAIL(error, ERROR_UNREACHABLE, "%s did not answer", url->server);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Db) db = db_open(&connection->spec, &failure);
    if (error_is(failure, ERROR_UNREACHABLE) &&
        g_regex_match_simple("time(d )?out", failure->message, G_REGEX_CASELESS, 0))
        g_hash_table_add(unreachable, url->server);
    if (!db)
        g_propagate_error(error, g_steal_pointer(&failure));
    return db != NULL;
}

static void try_login(InitConnection *connection, JobConnection *state, GHashTable *unreachable)
{
    g_autoptr(GError) first = NULL;
    const GPtrArray *urls = state->login->urls;
    if (try_url(connection, state, urls->pdata[0], unreachable, &first))
        return;
    for (guint i = 1; i < urls->len; i++)
        if (try_url(connection, state, urls->pdata[i], unreachable, NULL))
            return;
    g_free(state->written_url);
    connection->written_url = state->written_url = escape_references(job_login_url(state->login)->url);
    const bool lacks_password = connection->password && !connection->spec.password;
    connection->comment = state->comment =
        g_strdup_printf("Not reached%s%s%s: %s", lacks_password ? ", with " : "",
                        lacks_password ? connection->password : "", lacks_password ? " not set" : "", first->message);
}

typedef struct {
    JobConnections *connections;
    GPtrArray *servers; /* for each, a GArray of indexes */
} LoginTrial;

static void try_server(void *context, size_t server)
{
    const LoginTrial *trial = context;
    const GArray *indexes = trial->servers->pdata[server];
    g_autoptr(GHashTable) unreachable = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < indexes->len && interrupt_sleep(0, NULL); i++) {
        const guint index = g_array_index(indexes, guint, i);
        try_login(&g_array_index(trial->connections->list, InitConnection, index),
                  &g_array_index(trial->connections->states, JobConnection, index), unreachable);
    }
}

/* Servers are tried side by side, and the connections to one server in turn. */
static void try_logins(JobConnections *connections)
{
    g_autoptr(GPtrArray) servers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_address = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < connections->states->len; i++) {
        const JobLogin *login = g_array_index(connections->states, JobConnection, i).login;
        if (!login)
            continue;
        GArray *indexes = g_hash_table_lookup(by_address, job_login_url(login)->server);
        if (!indexes) {
            indexes = g_array_new(false, false, sizeof(guint));
            g_ptr_array_add(servers, indexes);
            g_hash_table_insert(by_address, job_login_url(login)->server, indexes);
        }
        g_array_append_val(indexes, i);
    }
    parallel_for(servers->len, SERVERS_TRIED_AT_ONCE, try_server, &(LoginTrial){connections, servers});
}

/* The user named it, so one that does not answer is an error. */
static bool try_warehouse(JobConnections *connections, GError **error)
{
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(connections->by_url, ""));
    const char *url = connections->request->warehouse;
    if (place == 0)
        return !url || FAIL(error, ERROR_USAGE, "--warehouse is for jobs that write to HDFS, and there are none");
    InitConnection *connection = &g_array_index(connections->list, InitConnection, place - 1);
    connection->spec.url = url ? url : NO_WAREHOUSE;
    if (!url) {
        connection->comment = "Not reached: an HDFS path names no server for SQL. Put its URL here, or run init again "
                              "with --warehouse URL";
        return true;
    }
    g_autoptr(Db) db = db_open(&connection->spec, error);
    return db || FAIL_WITHIN(error, "--warehouse: ");
}

JobConnections *job_connections_open(const DataxRequest *request, const GPtrArray *jobs, GError **error)
{
    g_autoptr(JobConnections) connections = g_new(JobConnections, 1);
    *connections = (JobConnections){.request = request,
                                    .list = g_array_new(false, false, sizeof(InitConnection)),
                                    .states = g_array_new(false, false, sizeof(JobConnection)),
                                    .by_login = g_hash_table_new(NULL, NULL),
                                    .by_url = g_hash_table_new(g_str_hash, g_str_equal),
                                    .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                    .variables = g_hash_table_new(g_str_hash, g_str_equal),
                                    .texts = g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < jobs->len; i++) {
        const GArray *sources = ((const DataxJob *)jobs->pdata[i])->sources;
        for (guint j = 0; j < sources->len; j++)
            add_connection(connections, g_array_index(sources, JobTable, j).login, SOURCE);
    }
    for (guint i = 0; i < jobs->len; i++)
        add_connection(connections, ((const DataxJob *)jobs->pdata[i])->target.login, TARGET);
    if (!try_warehouse(connections, error))
        return NULL;
    try_logins(connections);
    return interrupt_sleep(0, error) ? g_steal_pointer(&connections) : NULL;
}

void job_connections_free(JobConnections *connections)
{
    for (guint i = 0; i < connections->states->len; i++) {
        JobConnection *state = &g_array_index(connections->states, JobConnection, i);
        g_clear_pointer(&state->pool, db_pool_free);
        g_free(state->url);
        g_free(state->written_url);
        g_free(state->comment);
    }
    g_array_unref(connections->list);
    g_array_unref(connections->states);
    g_hash_table_unref(connections->by_login);
    g_hash_table_unref(connections->by_url);
    g_hash_table_unref(connections->names);
    g_hash_table_unref(connections->variables);
    g_ptr_array_unref(connections->texts);
    g_free(connections);
}

GArray *job_connections_list(const JobConnections *connections)
{
    return connections->list;
}

guint job_connection_index(const JobConnections *connections, const JobTable *table)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(connections->by_login, table->login)) - 1;
}

const InitConnection *job_connection_of(const JobConnections *connections, const JobTable *table)
{
    return &g_array_index(connections->list, InitConnection, job_connection_index(connections, table));
}

DbPool *job_connection_pool(JobConnections *connections, const JobTable *table)
{
    const InitConnection *connection = job_connection_of(connections, table);
    JobConnection *state = &g_array_index(connections->states, JobConnection, job_connection_index(connections, table));
    if (!state->pool && !connection->comment)
        state->pool = db_pool_new(&connection->spec);
    return state->pool;
}
