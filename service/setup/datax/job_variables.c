#include "service/setup/datax/job_variables.h"

#define NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define APART(words) "(?:^|[_.])(?:" words ")(?:$|[_.\\d])"
/* At the start of a word: bizEndDate and enddate have "end", and send_date has not. */
#define STARTING(words) "(?:(?<![a-z])|(?<=biz|date|time|day|dt)|(?-i:(?<=[a-z])(?=[A-Z])))(?:" words ")"

enum { MAX_VARIABLE_BYTES = 80, MAX_VARIABLES = 256 };

/* The first that matches a time's name gives its meaning. */
static const struct {
    const char *pattern;
    VariableMeaning meaning;
} meanings[] = {
    {"ago|week|month|\\d+_?(?:d|days?|h|hours?)$", VARIABLE_SOME_TIME},
    {"^(?:hh|hh24|hr|h)$|hour", VARIABLE_HOUR},
    {"today|tomorrow|next|run_?da|sysdate|gmtdate|^now|" STARTING("cur|cyc"), VARIABLE_RUN_DAY},
    {STARTING("end|until|^to|max") "_?(?:date|day|dt|ds)", VARIABLE_END_DAY},
    {STARTING("end|until|^to_|max"), VARIABLE_END},
    {"date(?!_?time)|day|ymd|biz|partition|" APART("dt|ds|pt|d"), VARIABLE_DAY},
    {"start|begin|from|last|min", VARIABLE_START},
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

JobVariables *job_variables_new(GHashTable *parameters)
{
    JobVariables *variables = g_new(JobVariables, 1);
    *variables = (JobVariables){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), parameters};
    return variables;
}

void job_variables_free(JobVariables *variables)
{
    g_hash_table_unref(variables->known);
    g_free(variables);
}

size_t job_variable_length(const char *at)
{
    const bool is_template = at[0] == '{' && at[1] == '{' && (at[2] == ' ' || g_ascii_isalpha(at[2]));
    if (at[0] != '$' && !is_template)
        return 0;
    const char *closing = is_template ? "}}" : at[1] == '{' ? "}" : at[1] == '[' ? "]" : NULL;
    if (!closing) {
        size_t length = 1;
        while (length <= MAX_VARIABLE_BYTES && at[length] && strchr(NAME_BYTES, at[length]))
            length++;
        return g_ascii_isalpha(at[1]) && length <= MAX_VARIABLE_BYTES ? length : 0;
    }
    /* $[0] is a path into JSON. */
    const char *end = g_strstr_len(at, (gssize)strnlen(at, MAX_VARIABLE_BYTES), closing);
    return end && (is_template || g_ascii_isalpha(at[2])) ? (size_t)(end - at) + strlen(closing) : 0;
}

char *job_variable_name(const char *at)
{
    const size_t length = job_variable_length(at);
    if (at[1] == '[')
        return g_strndup(at + 1, length - 1);
    const size_t opening = at[1] == '{' ? 2 : 1;
    return g_strstrip(g_strndup(at + opening, length - opening - (at[0] == '{' ? 2 : opening - 1)));
}

const char *job_variable_find(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, "${")); at++)
        if (job_variable_length(at) > 0 && !(at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalpha(at[1])))
            return at;
    return NULL;
}

bool job_name_is_time(const char *name)
{
    return matches("(?<!up|vali|candi)date|day|time(?!out|_?zone)|hour|ymd|yyyy|partition|gmt_|_at$|"
                   "^(?:year|month|mm|hh|hh24|hr|d|start|end|begin|now)$|" APART("dt|ds|pt|ts"),
                   name);
}

const char *job_date_format(const char *text)
{
    if (!g_str_has_prefix(text, "20"))
        return NULL;
    return matches("^20\\d\\d-[01]\\d-[0-3]\\d$", text)   ? "%Y-%m-%d"
           : matches("^20\\d\\d/[01]\\d/[0-3]\\d$", text) ? "%Y/%m/%d"
           : matches("^20\\d\\d[01]\\d[0-3]\\d$", text)   ? "%Y%m%d"
                                                          : NULL;
}

/* $[yyyyMMdd-1] counts from the day of the run, and ${yyyymmdd} from the day before. */
static JobVariable variable_of_pattern(const char *name)
{
    const bool from_run = *name == '[';
    if (matches("^\\[?hh(24)?(-1/24)?\\]?$", name))
        return (JobVariable){VARIABLE_HOUR, NULL};
    if (!matches("^\\[?yyyy([-/]?)mm\\1dd *([-+] *1)?\\]?$", name))
        return (JobVariable){VARIABLE_SOME_TIME, NULL};
    const char separator = name[from_run + strlen("yyyy")];
    const int days = from_run + matches("\\+ *1", name) - matches("- *1", name);
    return (JobVariable){days == 0   ? VARIABLE_DAY
                         : days == 1 ? VARIABLE_RUN_DAY
                                     : VARIABLE_SOME_TIME,
                         separator == '-'   ? "%Y-%m-%d"
                         : separator == '/' ? "%Y/%m/%d"
                                            : "%Y%m%d"};
}

/* Whether it is a number of days, as in interval ${days} day, or has a value that is no time. */
static bool is_constant(const char *name, const char *value)
{
    if (!value)
        return matches("(?<![\\d_])_?(?:days|hours)$", name);
    const bool is_part_of_time =
        matches("(?:^|_)(?:month|mm|day|dd?|hour|hh|hh24|hr)$", name) && matches("^\\d\\d$", value);
    return !is_part_of_time && !matches("^(?:20\\d\\d|1\\d{9})", value);
}

static JobVariable variable_of_name(const char *name, const char *value)
{
    const char *format = value ? job_date_format(value) : NULL;
    if (*name == '[' || matches("^yyyy", name))
        return variable_of_pattern(name);
    if (!format && (!job_name_is_time(name) || is_constant(name, value)))
        return (JobVariable){VARIABLE_UNKNOWN, NULL};
    if (!format && matches("nodash|ymd|^system\\.biz\\.(cur)?date$|^bdp\\.system\\.bizdate$", name))
        format = "%Y%m%d";
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (matches(meanings[i].pattern, name))
            return (JobVariable){meanings[i].meaning, format};
    return (JobVariable){format ? VARIABLE_DAY : VARIABLE_SOME_TIME, format};
}

JobVariable *job_variable_at(JobVariables *variables, const char *at)
{
    g_autofree char *name = job_variable_name(at);
    /* Those past the limit share one entry, of which nothing is known. */
    if (g_hash_table_size(variables->known) >= MAX_VARIABLES && !g_hash_table_contains(variables->known, name))
        *name = '\0';
    JobVariable *variable = g_hash_table_lookup(variables->known, name);
    if (!variable) {
        variable = g_new(JobVariable, 1);
        *variable = variable_of_name(name, g_hash_table_lookup(variables->parameters, name));
        g_hash_table_insert(variables->known, g_steal_pointer(&name), variable);
    }
    return variable;
}

bool job_variable_refuse(const char *at, const char *place, GError **error)
{
    g_autofree char *name = job_variable_name(at);
    return FAIL(error, ERROR_USAGE, "its %s has the variable ${%s}; give --param %s=VALUE", place, name, name);
}

char *job_variables_fill(const char *text, GHashTable *parameters, size_t max_bytes)
{
    g_autoptr(JobVariables) variables = job_variables_new(parameters);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text; *at && out->len <= max_bytes;) {
        const size_t length = job_variable_length(at);
        g_autofree char *name = length > 0 ? job_variable_name(at) : NULL;
        const char *value = name ? g_hash_table_lookup(parameters, name) : NULL;
        const bool is_filled = value && job_variable_at(variables, at)->meaning == VARIABLE_UNKNOWN;
        g_string_append_len(out, is_filled ? value : at, is_filled ? -1 : 1);
        at += is_filled ? length : 1;
    }
    return out->len <= max_bytes ? g_string_free(g_steal_pointer(&out), false) : NULL;
}
