#include "checks/db/hive/settings.h"

#include "checks/db/generic.h"
#include "checks/db/hive/dialect.h"
#include "checks/db/hive/session.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *value;
    bool only_if_set; /* it is best left unset */
    bool may_be_refused;
} PinnedSetting;

static const PinnedSetting spark_settings[] = {
    {.name = "spark.sql.variable.substitute", .value = "false"},
    {.name = "spark.sql.session.timeZone", .value = "UTC"},
    {.name = "spark.sql.ansi.enabled", .value = "true"}, /* or else a sum that overflows is NULL */
    {.name = "spark.sql.parser.escapedStringLiterals", .value = "false"},
    {.name = "spark.sql.parser.quotedRegexColumnNames", .value = "false"},
    {.name = "spark.sql.files.ignoreCorruptFiles", .value = "false"},
    {.name = "spark.sql.files.ignoreMissingFiles", .value = "false"},
    {.name = "spark.sql.debug.maxToStringFields", .value = "100000"}, /* or else DESCRIBE shortens a wide struct */

    /* Kyuubi drops the rows past either limit in silence. Its server may call itself Spark, so all get these. */
    {.name = "kyuubi.operation.result.max.rows", .value = "0"},
    {.name = "spark.sql.watchdog.forcedMaxOutputRows", .value = "2147483647", .only_if_set = true},
    {.name = "kyuubi.operation.result.format", .value = "thrift"},
    {0},
};

static const PinnedSetting hive_settings[] = {
    {.name = "hive.variable.substitute", .value = "false"},
    {.name = "hive.support.quoted.identifiers", .value = "column"},
    {.name = "hive.resultset.use.unique.column.names", .value = "false"},
    {.name = "hive.server2.thrift.resultset.serialize.in.tasks", .value = "false"},
    {.name = "hive.query.result.fileformat", .value = "SequenceFile"}, /* in a text file, a line break ends a row */
    {.name = "hive.exec.orc.skip.corrupt.data", .value = "false"},

    /* Each of these can answer without reading the table's files. */
    {.name = "hive.compute.query.using.stats", .value = "false"},
    {.name = "hive.optimize.metadataonly", .value = "false"},
    {.name = "hive.query.results.cache.enabled", .value = "false"},

    /* So can this, but by default only from a view that is up to date. Under authorization, 3.1 lets nobody set it. */
    {.name = "hive.materializedview.rewriting", .value = "false", .may_be_refused = true},

    /* 3.1 turns 31 or more ORs of a two-column key into one IN, which finds no row if a literal has another type. */
    {.name = "hive.optimize.point.lookup", .value = "false", .may_be_refused = true},

    /* Vectorized functions give other texts than the rows that are fetched: 3.1 writes 0001-01-01 as 0001-01-03. */
    {.name = "hive.vectorized.execution.enabled", .value = "false"},
    {0},
};

static bool set(Db *db, const char *name, const char *value, GError **error)
{
    g_autofree char *statement = g_strconcat("SET ", name, "=", value, NULL);
    return db_execute(db, statement, error);
}

/* Leaves `*value` NULL if it has none. Spark answers with a name and a value, and Hive with name=value. */
static bool read_setting(Db *db, const char *name, char **value, GError **error)
{
    const bool spark = db->dialect == &dialect_spark;
    g_autofree char *statement = g_strconcat("SET ", name, NULL);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, statement, spark ? 2 : 1, error);
    if (!rows)
        return false;
    const char *text = rows->len > 0 ? db_cell(rows, 0, spark ? 1 : 0) : NULL;
    if (text && spark && !g_str_equal(text, "<undefined>"))
        *value = g_strdup(text);
    else if (text && !spark && strchr(text, '='))
        *value = g_strdup(strchr(text, '=') + 1);
    return true;
}

/* Hive refuses a setting that its version lacks, and one that its administrator has restricted. */
static bool pin(Db *db, const PinnedSetting *setting, GError **error)
{
    g_autofree char *present = NULL;
    if (setting->only_if_set && !read_setting(db, setting->name, &present, error))
        return false;
    if (setting->only_if_set && !present)
        return true;
    GError *failure = NULL;
    if (set(db, setting->name, setting->value, &failure))
        return true;
    if (!generic_ignore_refusal(db, failure, error))
        return false;
    if (setting->may_be_refused)
        return true;
    if (!present && !read_setting(db, setting->name, &present, error))
        return false;
    if (!present || g_ascii_strcasecmp(present, setting->value) == 0)
        return true;
    return FAIL(error, ERROR_USAGE,
                "the server refuses to set %s=%s, without which results may be wrong; let this account set it, or "
                "accept the server's value with ?session=%s=%s",
                setting->name, setting->value, setting->name, present);
}

bool hive_apply_settings(Db *db, GError **error)
{
    const HiveSession *session = db->session;
    for (const PinnedSetting *setting = db->dialect == &dialect_spark ? spark_settings : hive_settings; setting->name;
         setting++)
        if (!g_hash_table_contains(session->settings, setting->name) && !pin(db, setting, error))
            return false;
    GHashTableIter each;
    void *name;
    void *value;
    for (g_hash_table_iter_init(&each, session->settings); g_hash_table_iter_next(&each, &name, &value);) {
        g_autofree char *present = NULL;
        if (!read_setting(db, name, &present, error))
            return false;
        if (g_strcmp0(present, value) != 0 && !set(db, name, value, error))
            return false;
    }
    return true;
}
