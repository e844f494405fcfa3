#include "service/config/table_links.h"

#include "checks/model/placeholders.h"
#include "checks/plan/relation.h"
#include "common/secret.h"
#include "common/template.h"
#include "service/config/table_entry.h"

#include <string.h>

/* With its label, a link fits a line of a mail. */
enum { MAX_LINK_BYTES = 850 };

/* What a URL reserves, less the characters that a chat takes for a mention or a link's end: @ [ ] */
#define KEPT_IN_LINK ":/?#!$&'()*+,;=%"

static const char *const time_words[] = {"date", "start", "end", NULL};
static const char *const name_words[] = {"name", "source", "table", NULL};

static TagOutcome resolve_escaped(const TemplateTag *tag, GString *out, void *values, GError **error)
{
    const size_t length = tag->body ? strspn(tag->body, G_CSET_a_2_z G_CSET_A_2_Z "_") : 0;
    if (length == 0 || (tag->body[length] != '\0' && tag->body[length] != ':'))
        return TAG_LITERAL;
    g_autofree char *word = g_strndup(tag->body, length);
    const bool is_time = g_strv_contains(time_words, word);
    if (!is_time && !g_strv_contains(name_words, word)) {
        error_set(error, ERROR_USAGE,
                  "{%s} is not a placeholder of a link; use {name}, {table}, {source}, {date}, {date:FORMAT}, {start} "
                  "or {end}",
                  word);
        return TAG_FAILED;
    }
    g_autofree char *placeholder = g_strconcat("{", tag->body, "}", NULL);
    g_autofree char *value = placeholders_expand(placeholder, values, error);
    if (!value)
        return TAG_FAILED;
    g_string_append_uri_escaped(out, value, is_time ? "/:" : NULL, false); /* a format may spell a path: %Y/%m/%d */
    return TAG_REPLACED;
}

/* The length of scheme://host:port, or 0 if the link does not begin so. */
static size_t origin_length(const char *link)
{
    g_autoptr(GRegex) origin = g_regex_new("^https?://([-\\w.%]+|\\[[0-9a-f:.]+\\])(:\\d{1,5})?(?=[/?#]|\\z)",
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (g_regex_match(origin, link, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return (size_t)end;
}

static char *expand_link(const char *text, const Placeholders *values, GError **error)
{
    static const TemplateSyntax syntax = {.opening = "{", .resolve = resolve_escaped};
    g_autofree char *filled = template_expand(text, &syntax, (void *)values, error);
    if (!filled)
        return NULL;
    const size_t origin = origin_length(g_strstrip(filled));
    if (origin == 0) {
        error_set(error, ERROR_USAGE,
                  "a link must begin with http:// or https:// and a host, with no user or password");
        return NULL;
    }

    /* Before it is escaped, which would disguise a secret. */
    g_autofree char *rest = secret_scrub(filled + origin);
    g_autoptr(GString) link = g_string_new_len(filled, (gssize)origin);
    g_string_append_uri_escaped(link, rest, KEPT_IN_LINK, false);
    if (link->len > MAX_LINK_BYTES) {
        error_set(error, ERROR_USAGE, "a link may be %d bytes long once it is escaped, and this one is %zu",
                  MAX_LINK_BYTES, link->len);
        return NULL;
    }
    return secret_scrub(link->str);
}

bool table_link_check(const char *text, GError **error)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    const Placeholders values = {.name = "n",
                                 .source = "s",
                                 .table = "t",
                                 .partition = &(Partition){.grain = GRAIN_DAY},
                                 .business_zone = zone,
                                 .connection_zone = zone};
    g_autofree char *link = expand_link(text, &values, error);
    return link != NULL;
}

char *table_link_fill(const TableConfig *table, Partition partition, const char *text, GError **error)
{
    const Placeholders values = {.name = table->spec.name,
                                 .source = table_entry_source(table),
                                 .table = table->spec.id,
                                 .partition = &partition,
                                 .business_zone = table->spec.timezone,
                                 .connection_zone = table->spec.timezone};
    return text ? expand_link(text, &values, error) : NULL;
}

/* A long name can make a link too long. The alert then goes without it. */
static void set_link(char **field, const char *setting, const char *text, const TableConfig *table, Partition partition)
{
    g_autoptr(GError) error = NULL;
    g_free(*field);
    *field = table_link_fill(table, partition, text, &error);
    if (error)
        g_warning("the %s of %s is left out: %s", setting, table->spec.id, error->message);
}

char *table_side_text(const TableSpec *spec, Side side)
{
    const guint connections = side == SOURCE ? spec->sources->len : 1;
    const char *connection = db_pool_spec(side == SOURCE ? spec->sources->pdata[0] : spec->target)->name;
    g_autofree char *others = connections > 1 ? g_strdup_printf(", on %u connections", connections) : NULL;
    g_autofree char *table = spec->side[side].query ? g_strdup("a query") : relation_table_name(spec, side);
    g_autofree char *relation = g_strconcat(connection, ": ", table, others, NULL);
    return g_utf8_make_valid(relation, -1);
}

static void set_links(const TableConfig *table, Partition partition, TableResult *result)
{
    set_link(&result->runbook, "runbook", table->runbook, table, partition);
    set_link(&result->job_url, "job_url", table->job_url, table, partition);
}

void table_links_add(const TableConfig *table, Partition partition, TableResult *result)
{
    if (table->runbook || table->job_url)
        set_links(table, partition, result);
    const bool unread = result->status == STATUS_WAITING || result->status == STATUS_ERROR;
    if (unread && !result->relation[SOURCE] && !table->spec.rules_only)
        result->relation[SOURCE] = table_side_text(&table->spec, SOURCE);
    if (!result->relation[TARGET] && (unread || result->relation[SOURCE]))
        result->relation[TARGET] = table_side_text(&table->spec, TARGET);
}
