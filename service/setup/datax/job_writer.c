#include "service/setup/datax/job_writer.h"

#include "common/json_util.h"
#include "common/names.h"
#include "service/setup/datax/job_select.h"

enum { MAX_CONSTANTS = 16, MAX_PATH_BYTES = 4096 };

const JobVariable *job_partition_value(const char *column, const char *value, JobVariables *variables)
{
    const char *at = job_variable_find(value);
    JobVariable *variable = at ? job_variable_at(variables, at) : NULL;
    if (variable && variable->meaning == VARIABLE_UNKNOWN && column && job_name_is_time(column))
        variable->meaning = VARIABLE_DAY;
    return variable && variable->meaning != VARIABLE_UNKNOWN ? variable : NULL;
}

void job_add_constant(DataxJob *job, const char *column, const char *value)
{
    /* Only what means the same to every engine, and has no placeholder in it. */
    if (job->constants->len == MAX_CONSTANTS || !g_regex_match_simple("^[a-zA-Z_]\\w*\\z", column, 0, 0) ||
        !g_regex_match_simple("^(?:'[^'\\\\{]*'|\\d+)\\z", value, 0, 0))
        return;
    g_autofree char *name = g_ascii_strdown(column, -1);
    g_autofree char *condition = g_strdup_printf("%s = %s", name, value);
    if (!g_ptr_array_find_with_equal_func(job->constants, condition, g_str_equal, NULL))
        g_ptr_array_add(job->constants, g_steal_pointer(&condition));
}

/* A folder such as dt=${bizdate}, region=cn or just ${bizdate}. */
static bool read_path_partition(const char *folder, JobVariables *variables, DataxJob *job, GError **error)
{
    const char *sign = strchr(folder, '=');
    g_autofree char *column = sign ? g_strstrip(g_strndup(folder, (gsize)(sign - folder))) : NULL;
    const char *value = sign ? sign + 1 : folder;
    const JobVariable fixed = {.meaning = VARIABLE_DAY, .format = job_date_format(value)};
    const JobVariable *variable = fixed.format ? &fixed : job_partition_value(column, value, variables);
    if (variable) {
        datax_job_add_partition(job, g_steal_pointer(&column), variable);
    } else if (job_variable_find(value)) {
        return job_variable_refuse(job_variable_find(value), "path", error);
    } else if (column) {
        g_autofree char *literal = g_strdup_printf("'%s'", value);
        job_add_constant(job, column, literal);
        job->owns_only_constants = true;
    }
    return true;
}

static bool is_partition_folder(const char *folder, JobVariables *variables)
{
    return strchr(folder, '=') || job_date_format(folder) ||
           (job_variable_length(folder) == strlen(folder) && job_partition_value(NULL, folder, variables));
}

/* …/DATABASE.db/TABLE/PARTITION…, or any folder above the partitions. */
static bool read_path(const JobPlugin *writer, const char *path, JobVariables *variables, DataxJob *job, GError **error)
{
    if (strlen(path) > MAX_PATH_BYTES)
        return FAIL(error, ERROR_USAGE, "its path is longer than %d bytes", MAX_PATH_BYTES);
    g_auto(GStrv) folders = g_regex_split_simple("^\\w+://[^/]*/*|/+", path, 0, 0);
    const char *parent = "", *table = "";
    guint at = 0;
    for (; folders[at] && !(*folders[at] && is_partition_folder(folders[at], variables)); at++) {
        parent = *folders[at] ? table : parent;
        table = *folders[at] ? folders[at] : table;
    }
    for (; folders[at]; at++)
        if (!read_path_partition(folders[at], variables, job, error))
            return false;
    const char *file = json_text_member(writer->parameter, "fileName");
    if (*table && job_variable_length(table) == strlen(table) && file && *file && !job_variable_find(file)) {
        datax_job_note(job,
                       "The path is a variable, so the target is named after fileName, and no partition is known.");
        table = file;
    }
    if (job_variable_find(table))
        return job_variable_refuse(job_variable_find(table), "path", error);
    const bool has_schema = g_str_has_suffix(parent, ".db") && strlen(parent) > strlen(".db");
    if (has_schema && job_variable_find(parent))
        return job_variable_refuse(job_variable_find(parent), "path", error);
    if (*table == '\0')
        return FAIL(error, ERROR_USAGE, "its path names no table");
    g_autofree char *schema = has_schema ? g_strndup(parent, strlen(parent) - strlen(".db")) : NULL;
    job->target.name = name_qualify(schema, table);
    job->target_folder = g_strdup(parent);
    return true;
}

/* `dt = '${bizdate}'` names the partition. `dt < …` only drops old ones. */
static void read_cleared_rows(SqlSpan condition, JobVariables *variables, DataxJob *job)
{
    g_autoptr(GPtrArray) columns = sql_columns(condition);
    const SqlToken *sign = sql_find(condition, "= >= between");
    if (columns->len != 1 || condition.end - sign < 2 || sql_find_anywhere(condition, "or - interval date_sub"))
        return;
    for (const SqlToken *token = sign + 1; token < condition.end; token++) {
        const JobVariable *variable = job_partition_value(columns->pdata[0], token->text, variables);
        if (variable) {
            datax_job_add_partition(job, g_strdup(columns->pdata[0]), variable);
            return;
        }
    }
    if (condition.end - condition.first != 3 || !sql_token_is(sign, "=") || sign[1].has_variable)
        return;
    g_autofree char *value = sql_token_name(sign + 1);
    const JobVariable fixed = {.meaning = VARIABLE_DAY, .format = job_date_format(value)};
    if (fixed.format)
        datax_job_add_partition(job, g_strdup(columns->pdata[0]), &fixed);
    else
        job_add_constant(job, columns->pdata[0], sign[1].text);
}

static bool names_table(SqlSpan span, const char *table)
{
    g_autofree char *bare = name_without_schema(table);
    for (const SqlToken *token = span.first; token < span.end; token++) {
        g_autofree char *name = sql_token_name(token);
        if (name_equal_any_case(name, bare) || g_str_equal(name, "@table"))
            return true;
    }
    return false;
}

/* It is only read, never run, so what cannot be understood is passed over. */
static void read_pre_sql(const char *text, SqlFlavor flavor, JobVariables *variables, DataxJob *job)
{
    g_autoptr(GArray) tokens = sql_tokens(text, flavor, NULL);
    if (!tokens || tokens->len == 0 || !sql_token_is(sql_span(tokens).first, "delete alter truncate"))
        return;
    const SqlSpan all = sql_span(tokens);
    const SqlToken *word = sql_find(all, "where partition");
    if (!names_table((SqlSpan){all.first, word}, job->target.name))
        return;
    job->empties_target = job->empties_target || (word == all.end && !sql_token_is(all.first, "alter"));
    if (all.end - word < 2)
        return;
    job_sql_learn_formats(all, variables);
    g_autoptr(GArray) conditions = sql_token_is(word, "where")
                                       ? sql_conditions((SqlSpan){word + 1, all.end}, flavor)
                                       : sql_list_items((SqlSpan){word + 2, word + 2 + word[1].inner});
    for (guint i = 0; i < conditions->len; i++)
        read_cleared_rows(g_array_index(conditions, SqlSpan, i), variables, job);
}

static bool read_table(const JobPlugin *writer, const json_t *connection, const char *text, JobVariables *variables,
                       DataxJob *job, GError **error)
{
    job->target.login = job_plugin_login(writer, connection, job, error);
    if (!job->target.login)
        return false;
    const SqlFlavor flavor = job_login_url(job->target.login)->flavor;
    const char *variable = job_variable_find(text);
    if (variable && job_variable_at(variables, variable)->meaning != VARIABLE_UNKNOWN)
        return FAIL(error, ERROR_USAGE, "it writes another table each day; an entry needs a target_query for that");
    if (variable)
        return job_variable_refuse(variable, "writer's table", error);
    g_autofree char *name = job_table_name(text, flavor);
    if (!name)
        return FAIL(error, ERROR_USAGE, "its writer's table is not a name");
    job->target.name = job_table_on(job->target.login, name);
    g_autoptr(GPtrArray) statements = job_member_texts(writer->parameter, "preSql");
    for (guint i = 0; i < statements->len; i++) {
        g_auto(GStrv) pieces = g_strsplit(statements->pdata[i], ";", -1);
        for (char **piece = pieces; *piece; piece++)
            read_pre_sql(*piece, flavor, variables, job);
    }
    return true;
}

static bool read_tables(const JobPlugin *writer, JobVariables *variables, guint position, guint *count, DataxJob *job,
                        GError **error)
{
    g_autoptr(GPtrArray) connections = job_plugin_connections(writer);
    guint allowance = DATAX_MAX_WRITER_TABLES;
    *count = 0;
    for (guint i = 0; i < connections->len; i++) {
        g_autoptr(GPtrArray) tables = job_plugin_tables(writer, connections->pdata[i], &allowance);
        if (!tables)
            return FAIL(error, ERROR_USAGE, "its writer has more than %d tables", DATAX_MAX_WRITER_TABLES);
        if (position >= *count && position < *count + tables->len &&
            !read_table(writer, connections->pdata[i], tables->pdata[position - *count], variables, job, error))
            return false;
        *count += tables->len;
    }
    return *count > 0 || FAIL(error, ERROR_USAGE, "its writer, %.40s, names no table", writer->name);
}

static bool read_columns(const JobPlugin *writer, DataxJob *job, GError **error)
{
    g_autoptr(GPtrArray) texts = job_member_texts(writer->parameter, "column");
    for (guint i = 0; i < texts->len; i++) {
        if (job_variable_find(texts->pdata[i]))
            return job_variable_refuse(job_variable_find(texts->pdata[i]), "writer's column list", error);
        /* DataX joins them with commas, so one string may hold several. */
        g_auto(GStrv) names = g_strsplit(texts->pdata[i], ",", SQL_MAX_COLUMNS + 1);
        if (job->target_columns->len + g_strv_length(names) > SQL_MAX_COLUMNS)
            return FAIL(error, ERROR_USAGE, "it writes more than %d columns", SQL_MAX_COLUMNS);
        for (char **name = names; *name; name++) {
            const size_t length = strlen(g_strstrip(*name));
            const bool is_quoted = length > 2 && strchr("`\"[", **name);
            if (length > 0 && !g_str_equal(*name, "*"))
                g_ptr_array_add(job->target_columns, is_quoted ? g_strndup(*name + 1, length - 2) : g_strdup(*name));
        }
    }
    return true;
}

bool job_writer_read(const JobPlugin *writer, JobVariables *variables, guint position, guint *count, DataxJob *job,
                     GError **error)
{
    const char *path = json_text_member(writer->parameter, "path");
    const bool writes_files = path && (strcasestr(writer->name, "hdfs") || strcasestr(writer->name, "hive"));
    *count = 1;
    job->empties_target = g_strcmp0(json_text_member(writer->parameter, "writeMode"), "truncate") == 0;
    return (writes_files ? read_path(writer, path, variables, job, error)
                         : read_tables(writer, variables, position, count, job, error)) &&
           read_columns(writer, job, error);
}
