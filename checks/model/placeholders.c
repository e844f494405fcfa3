#include "checks/model/placeholders.h"

#include "common/moment.h"
#include "common/names.h"
#include "common/template.h"

static const char *const words[] = {"name", "source", "table", "column", "date", "start", "end", NULL};

/* partition_format() knows no zone, and would write +00:00. */
static void fill_in_offset(GString *format, int32_t offset)
{
    g_autoptr(GString) text = g_string_new(NULL);
    moment_append_offset(text, offset);
    g_string_replace(format, "%:z", text->str, 0);
    g_string_replace(text, ":", "", 0);
    g_string_replace(format, "%z", text->str, 0);
}

static bool append_time(GString *out, const char *word, const char *format, const Placeholders *values, GError **error)
{
    if (values->partition == NULL)
        return FAIL(error, ERROR_USAGE, "{%s} needs a partition, and this check has none", word);
    Partition partition = *values->partition;
    const char *usual = strcmp(word, "date") == 0 ? "%Y-%m-%d"
                        : values->with_offset     ? "%Y-%m-%d %H:%M:%S %:z"
                                                  : "%Y-%m-%d %H:%M:%S";
    g_autoptr(GString) pattern = g_string_new(format != NULL ? format : usual);
    if (strcmp(word, "date") != 0) {
        const int64_t edge = strcmp(word, "start") == 0 ? partition_start(partition, values->business_zone)
                                                        : partition_end(partition, values->business_zone);
        const int32_t offset = zone_offset_at(values->connection_zone, edge);
        partition.wall = edge + offset;
        fill_in_offset(pattern, offset);
    }
    g_autofree char *text = partition_format(partition, pattern->str);
    if (text == NULL || *text == '\0')
        return FAIL(error, ERROR_USAGE, "{%s:%s} has no valid format; write one like {date:%%Y%%m%%d}", word, format);
    g_string_append(out, text);
    return true;
}

static bool append_value(GString *out, const char *word, const char *format, const Placeholders *values, GError **error)
{
    const char *const names[] = {values->name, values->source, values->table, values->column};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strcmp(word, words[i]) != 0)
            continue;
        if (format != NULL)
            return FAIL(error, ERROR_USAGE, "{%s} takes no format", word);
        if (names[i] == NULL)
            return FAIL(error, ERROR_USAGE, "{%s} has no value here", word);
        g_string_append(out, names[i]);
        return true;
    }
    return append_time(out, word, format, values, error);
}

static bool is_mistyped(const char *word, bool in_string)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const char *const *each = words; *each != NULL; each++)
        g_ptr_array_add(known, (gpointer)*each);
    return !in_string || names_nearest(known, word) != NULL;
}

typedef struct {
    const Placeholders *values;
    bool in_string; /* between the quotes of an SQL string */
} SqlTemplate;

static TagOutcome resolve_placeholder(const TemplateTag *tag, GString *out, void *context, GError **error)
{
    SqlTemplate *sql = context;
    for (size_t i = 0; i < tag->before_length; i++)
        sql->in_string ^= tag->before[i] == '\'';
    const size_t length = tag->body != NULL ? strspn(tag->body, G_CSET_a_2_z G_CSET_A_2_Z "_") : 0;
    if (length == 0 || (tag->body[length] != '\0' && tag->body[length] != ':'))
        return TAG_LITERAL;
    g_autofree char *word = g_strndup(tag->body, length);
    const char *format = tag->body[length] == ':' ? tag->body + length + 1 : NULL;
    if (g_strv_contains(words, word))
        return append_value(out, word, format, sql->values, error) ? TAG_REPLACED : TAG_FAILED;
    if (!is_mistyped(word, sql->in_string))
        return TAG_LITERAL;
    error_set(error, ERROR_USAGE,
              "{%s} is not a placeholder; use {name}, {date}, {date:FORMAT}, {start}, {end}, {source} or {table}",
              word);
    return TAG_FAILED;
}

char *placeholders_expand(const char *text, const Placeholders *values, GError **error)
{
    static const TemplateSyntax syntax = {.opening = "{", .resolve = resolve_placeholder};
    return template_expand(text, &syntax, &(SqlTemplate){.values = values}, error);
}

bool placeholders_name_a_date(const char *sql)
{
    return sql != NULL && g_regex_match_simple("\\{(date|start|end)[:}]", sql, G_REGEX_RAW, 0);
}

bool placeholders_name_only_the_end(const char *sql)
{
    return placeholders_name_a_date(sql) && !g_regex_match_simple("\\{(date|start)[:}]", sql, G_REGEX_RAW, 0);
}
