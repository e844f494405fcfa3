#include "service/console/pages/page_values.h"

#include "common/clock.h"
#include "common/format.h"
#include "common/units.h"

/* Days leave out minutes, and minutes seconds. */
static Shown rounded_age(GTimeSpan age)
{
    const GTimeSpan unit = age >= G_TIME_SPAN_DAY      ? G_TIME_SPAN_HOUR
                           : age >= G_TIME_SPAN_MINUTE ? G_TIME_SPAN_MINUTE
                                                       : G_TIME_SPAN_SECOND;
    return show_span(MAX(age / unit * unit / G_TIME_SPAN_SECOND, 1));
}

json_t *page_time(const ConsoleRequest *request, int64_t micros)
{
    if (!micros)
        return json_null();
    GTimeZone *zone = request->config->timezone;
    g_autofree char *instant = instant_text(micros);
    g_autofree char *local = instant_local_text(micros, zone);
    return json_pack("{so so so so ss}", "clock", json_string(local + strlen("2026-12-25 ")), "instant",
                     json_sprintf("%.19sZ", instant), "text", json_sprintf("%.16s", local), "full",
                     json_sprintf("%s (%s)", local, g_time_zone_get_identifier(zone)), "age",
                     rounded_age(clock_now() - micros).text);
}

static void append_parameter(GString *query, const char *name, const char *value)
{
    if (query->len > 1)
        g_string_append_c(query, '&');
    g_string_append_uri_escaped(query, name, NULL, false);
    g_string_append_c(query, '=');
    g_string_append_uri_escaped(query, value, NULL, false);
}

char *page_query_with(const ConsoleRequest *request, const char *name, const char *value)
{
    GString *query = g_string_new("?");
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(request->query), (GCompareFunc)strcmp);
    for (const GList *each = names; each; each = each->next) {
        const char *kept = request_parameter(request, each->data);
        if (kept && !g_str_equal(each->data, name) && !g_str_equal(each->data, "page"))
            append_parameter(query, each->data, kept);
    }
    if (value)
        append_parameter(query, name, value);
    return g_string_free(query, false);
}

PageRange page_range(const ConsoleRequest *request, size_t total, size_t size)
{
    const char *given = request_parameter(request, "page");
    const uint64_t asked = given ? g_ascii_strtoull(given, NULL, 10) : 1;
    const size_t pages = MAX((total + size - 1) / size, 1);
    const size_t offset = (CLAMP(asked, 1, pages) - 1) * size;
    return (PageRange){.offset = offset, .count = MIN(size, total - offset), .size = size, .total = total};
}

static json_t *page_link(const ConsoleRequest *request, size_t page)
{
    g_autofree char *number = g_strdup_printf("%zu", page);
    g_autofree char *query = page_query_with(request, "page", number);
    return json_string(query);
}

json_t *page_pager(const ConsoleRequest *request, PageRange range)
{
    if (range.total <= range.size)
        return json_null();
    const size_t page = range.offset / range.size + 1;
    const size_t end = range.offset + range.count;
    return json_pack("{sI sI sI so? so?}", "first", (json_int_t)range.offset + 1, "last", (json_int_t)end, "total",
                     (json_int_t)range.total, "previous", page > 1 ? page_link(request, page - 1) : NULL, "next",
                     end < range.total ? page_link(request, page + 1) : NULL);
}
