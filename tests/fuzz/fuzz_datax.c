/* Any text as a DataX job file, and as each kind of text within a job. Nothing is connected to. */
#include "common/json_util.h"
#include "common/secret.h"
#include "service/setup/datax/job_merge.h"
#include "tests/fuzz/fuzz.h"

/* These stand in for secret.c, whose list of passwords would grow with every input. */
void secret_register(G_GNUC_UNUSED const char *secret)
{
}

char *secret_scrub(const char *text)
{
    return g_strdup(text);
}

enum { URL, TABLE, COLUMN, WHERE, QUERY, PRE_SQL, PATH, FILE_TEXT, PLACES };

static char *job_with(const char *text, int place, const char *url)
{
    const char *texts[PLACES] = {url, "t", "*", "", "", "", "/ods.db/t/dt=${dt}"};
    texts[place] = text;
    g_autoptr(json_t) root = json_pack("{s{s[{s{sss{ssssssssss}}s{sss{ssssssss}}}]}}", "job", "content", "reader",
                                       "name", "rdbmsreader", "parameter", "jdbcUrl", texts[URL], "table", texts[TABLE],
                                       "column", texts[COLUMN], "where", texts[WHERE], "querySql", texts[QUERY],
                                       "writer", "name", place == PRE_SQL ? "rdbmswriter" : "hdfswriter", "parameter",
                                       "jdbcUrl", url, "table", "t", "preSql", texts[PRE_SQL], "path", texts[PATH]);
    return root ? json_dumps(root, 0) : NULL;
}

/* What was written can be read again: one statement, with its quotes and brackets closed. */
static void check_sql(const char *sql, SqlFlavor flavor)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) tokens = sql ? sql_tokens(sql, flavor, &error) : NULL;
    g_assert(!error || strstr(error->message, "nests"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const urls[] = {"jdbc:mysql://h/d", "jdbc:postgresql://h/d", "jdbc:sqlserver://h"};
    if (size == 0)
        return 0;
    const int place = data[0] % PLACES;
    g_autofree char *text = fuzz_text(data + 1, size - 1);
    g_autofree char *file = place == FILE_TEXT ? g_strdup(text) : job_with(text, place, urls[data[0] / PLACES % 3]);
    if (!file)
        return 0;
    g_autoptr(DataxJobs) list = datax_jobs_new();
    job_file_read(list, "fuzzed.json", file);
    job_merge(list);
    g_assert(list->jobs->len + list->unused->len > 0);
    for (guint i = 0; i < list->jobs->len; i++) {
        const DataxJob *job = list->jobs->pdata[i];
        g_assert(job->sources->len > 0 && job->target.name && *job->name);
        const SqlFlavor flavor = job_login_url(g_array_index(job->sources, JobTable, 0).login)->flavor;
        check_sql(job->query, flavor);
        check_sql(job->filter.undated, flavor);
        check_sql(job->filter.dated, flavor);
    }
    return 0;
}
