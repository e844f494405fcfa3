#include "service/setup/datax/job_transformers.h"

#include "common/json_util.h"
#include "common/template.h"

enum { MAX_TRANSFORMERS = 1000, MAX_EXPRESSION_BYTES = 4096 };

typedef struct {
    const char *name;
    const char *arguments[3]; /* "" if not given */
    SqlFlavor flavor;
} Transformer;

static bool read_count(const char *text, guint64 *count)
{
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, count, NULL);
}

/* Whether it can stand between single quotes on any engine. */
static bool is_plain(const char *text)
{
    return !strpbrk(text, "'\\{$");
}

static bool is(const char *text, const char *word)
{
    return g_ascii_strcasecmp(text, word) == 0;
}

/* NULL if it has none. DataX counts characters from 0, and pads or hashes NULL as the empty string. */
static char *as_sql(const Transformer *step, const char *value)
{
    const bool is_mysql = step->flavor == FLAVOR_MYSQL;
    const char *const *arguments = step->arguments;
    guint64 start = 0, length = 0;
    const bool has_length = read_count(arguments[1], &length);
    const bool has_range = has_length && read_count(arguments[0], &start);
    if ((!is_mysql && step->flavor != FLAVOR_POSTGRESQL) || !is_plain(arguments[2]))
        return NULL;
    g_autofree char *text = g_strdup_printf(is_mysql ? "%s" : "CAST(%s AS text)", value);
    if (is(step->name, "dx_substr") && has_range)
        return g_strdup_printf("substr(%s, %d + 1, %d)", text, (int)start, (int)length);
    if (is(step->name, "dx_replace") && has_range && is_mysql)
        return g_strdup_printf("insert(%s, %d + 1, %d, '%s')", text, (int)start, (int)length, arguments[2]);
    if (is(step->name, "dx_replace") && has_range)
        return g_strdup_printf("overlay(%s PLACING '%s' FROM %d + 1 FOR %d)", text, arguments[2], (int)start,
                               (int)length);
    if (is(step->name, "dx_pad") && has_length && (is(arguments[0], "l") || is(arguments[0], "r")))
        return g_strdup_printf("%cpad(coalesce(%s, ''), %d, '%s')", g_ascii_tolower(*arguments[0]), text, (int)length,
                               arguments[2]);
    if (is(step->name, "dx_digest") && (is(arguments[0], "md5") || (is(arguments[0], "sha1") && is_mysql)))
        return g_strdup_printf(is(arguments[1], "toUpperCase") ? "upper(%s(coalesce(%s, '')))" : "%s(coalesce(%s, ''))",
                               is(arguments[0], "md5") ? "md5" : "sha1", text);
    return NULL;
}

/* The condition that the rows which a dx_filter keeps meet, or NULL. Its `like` is Java's regular expression. */
static char *kept_rows(const Transformer *step, const JobColumn *column)
{
    static const char *const signs[] = {"=", "==", "!=", "<", "<=", ">", ">=", NULL};
    const char *sign = is(step->arguments[0], "==") ? "=" : step->arguments[0], *value = step->arguments[1];
    if (!g_strv_contains(signs, sign) || !is_plain(value) || strpbrk(column->source, "`\"{"))
        return NULL;
    g_autofree char *name = g_strdup_printf(step->flavor == FLAVOR_MYSQL ? "`%s`" : "\"%s\"", column->source);
    g_autofree char *read = template_replace(column->sql ? column->sql : "{column}", "column", name, NULL);
    if (is(value, "null") && (is(sign, "=") || is(sign, "!=")))
        return g_strdup_printf("%s IS %sNULL", read, is(sign, "=") ? "NOT " : "");
    if (is(sign, "!="))
        return g_strdup_printf("%s = '%s'", read, value);
    return g_strdup_printf("(%s IS NULL OR NOT (%s %s '%s'))", read, read, sign, value);
}

static bool apply(const Transformer *step, JobColumn *column, DataxJob *job)
{
    if (column->sql && strlen(column->sql) > MAX_EXPRESSION_BYTES)
        return false;
    const bool filters = is(step->name, "dx_filter");
    g_autofree char *sql = filters ? kept_rows(step, column) : as_sql(step, column->sql ? column->sql : "{column}");
    if (!sql)
        return false;
    char **changed = filters ? &job->filter.undated : &column->sql;
    g_autofree char *before = *changed;
    *changed = filters && before ? g_strconcat(before, " AND ", sql, NULL) : g_steal_pointer(&sql);
    return true;
}

bool job_transformers_apply(const GPtrArray *transformers, JobColumn *columns, guint count, DataxJob *job,
                            GError **error)
{
    if (transformers->len > MAX_TRANSFORMERS)
        return FAIL(error, ERROR_USAGE, "it has more than %d transformers", MAX_TRANSFORMERS);
    for (guint i = 0; i < transformers->len; i++) {
        const char *name = json_text_member(transformers->pdata[i], "name");
        const json_t *parameter = json_object_get(transformers->pdata[i], "parameter");
        Transformer step = {.name = name ? name : "with no name",
                            .flavor = job_login_url(g_array_index(job->sources, JobTable, 0).login)->flavor};
        for (size_t j = 0; j < G_N_ELEMENTS(step.arguments); j++) {
            const char *argument = json_string_value(json_array_get(json_object_get(parameter, "paras"), j));
            step.arguments[j] = argument ? argument : "";
        }
        guint64 position = 0;
        const bool has_column = read_count(json_text_member(parameter, "columnIndex"), &position) && position < count &&
                                columns[position].source;
        if (!has_column || !apply(&step, &columns[position], job))
            datax_job_note(job, "The job's transformer %.40s%s%.64s has no counterpart here.", step.name,
                           has_column ? " on " : "", has_column ? columns[position].source : "");
    }
    return true;
}
