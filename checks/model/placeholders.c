#include "checks/model/placeholders.h"

#include "common/moment.h"
#include "common/names.h"

static const char *const words[] = {"name", "source", "table", "column", "date", "start", "end", NULL};

static bool append_time(GString *out, const char *word, const char *format, const Placeholders *values, GError **error)
{
    if (values->partition == NULL)
        return FAIL(error, ERROR_USAGE, "{%s} needs a partition, and this check has none", word);
    Partition partition = *values->partition;
    if (strcmp(word, "date") != 0) {
        const int64_t edge = strcmp(word, "start") == 0 ? partition_start(partition, values->business_zone)
                                                        : partition_end(partition, values->business_zone);
        partition.wall = edge + zone_offset_at(values->connection_zone, edge);
    }
    const char *usual = strcmp(word, "date") == 0 ? "%Y-%m-%d" : "%Y-%m-%d %H:%M:%S";
    g_autofree char *text = partition_format(partition, format != NULL ? format : usual);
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

char *placeholders_expand(const char *text, const Placeholders *values, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool in_string = false;
    for (const char *at = text; *at != '\0'; at++) {
        const size_t length = *at == '{' ? strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z "_") : 0;
        const char *after = at + 1 + length;
        const char *close = length > 0 && (*after == '}' || *after == ':') ? strchr(after, '}') : NULL;
        g_autofree char *word = close != NULL ? g_strndup(at + 1, length) : NULL;
        if (word != NULL && g_strv_contains(words, word)) {
            g_autofree char *format = *after == ':' ? g_strndup(after + 1, (gsize)(close - after - 1)) : NULL;
            if (!append_value(out, word, format, values, error))
                return NULL;
            at = close;
        } else if (word != NULL && is_mistyped(word, in_string)) {
            error_set(
                error, ERROR_USAGE,
                "{%s} is not a placeholder; use {name}, {date}, {date:FORMAT}, {start}, {end}, {source} or {table}",
                word);
            return NULL;
        } else {
            in_string ^= *at == '\'';
            g_string_append_c(out, *at);
        }
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

bool placeholders_name_a_date(const char *sql)
{
    return sql != NULL && g_regex_match_simple("\\{(date|start|end)[:}]", sql, G_REGEX_RAW, 0);
}
