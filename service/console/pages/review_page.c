#include "service/console/pages/review_page.h"

#include "service/console/http/page_frame.h"
#include "service/console/http/row_values.h"
#include "service/reports/trend/review_html.h"

#include <stdatomic.h>

/* A review reads every check of its window, and holds a session on the history meanwhile. */
enum { MAX_REVIEWS_AT_ONCE = 2 };

static atomic_int reviews_under_way;

/* NULL for a field that was left empty. */
static char *const *field_values(const ConsoleRequest *request, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(request->query, name);
    return request_parameter(request, name) ? (char *const *)values->pdata : NULL;
}

static json_t *joined_json(char *const *values)
{
    g_autofree char *joined = values ? g_strjoinv(",", (char **)values) : NULL;
    return joined ? json_string(joined) : json_null();
}

static json_t *owner_names(const Config *config)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < config->entries->len; i++) {
        const char *owner = ((const TableConfig *)config->entries->pdata[i])->spec.owner;
        if (owner)
            g_hash_table_add(owners, (char *)owner);
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(owners), (GCompareFunc)strcmp);
    json_t *names = json_array();
    for (const GList *each = sorted; each; each = each->next)
        json_array_append_new(names, json_string(each->data));
    return names;
}

/* A browser's field for a date would drop `yesterday`. */
static bool needs_text_field(const char *day)
{
    return day && !g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d$", day, 0, 0);
}

static json_t *form_values(const Config *config, const ReviewOptions *options)
{
    return json_pack("{ss? sb ss? sb ss? so so so si si}", "from", options->from, "from_is_text",
                     needs_text_field(options->from), "until", options->until, "until_is_text",
                     needs_text_field(options->until), "days", options->days, "owner", joined_json(options->owners),
                     "tables", joined_json(options->tables), "owners", owner_names(config), "default_days",
                     REVIEW_DEFAULT_DAYS, "max_days", REVIEW_MAX_DAYS);
}

static void respond(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status,
                    const ReviewOptions *options, json_t *values, const MarkupList *lists)
{
    json_object_update_new(values,
                           json_pack("{sb so}", "at_review", true, "form", form_values(request->config, options)));
    page_respond(request, response, status, "console/review.html", values, lists);
}

/* Shows the form as it was filled in. A message about the option --days is shown as about the field `days`. */
static void refuse(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status,
                   const ReviewOptions *options, const char *message)
{
    respond(request, response, status, options, json_pack("{ss}", "problem", message + strspn(message, "-")), NULL);
}

static bool show_review(const ConsoleRequest *request, ConsoleResponse *response, const ReviewOptions *options,
                        const ReviewScope *scope, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Trend) trend = row_values_load_trend(request, scope, &failure);
    if (trend) {
        g_autoptr(json_t) review = review_new(trend);
        g_autoptr(ReviewMarkup) markup = review_markup_new(trend, review, request->config->console.base);
        respond(request, response, HTTP_OK, options, json_incref(markup->values), markup->lists);
    } else if (error_is(failure, ERROR_USAGE)) {
        refuse(request, response, HTTP_BAD_REQUEST, options, failure->message);
    } else {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

bool page_review(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    /* Two dates take the place of the days that the form still holds. */
    const bool has_dates = request_parameter(request, "from") && request_parameter(request, "until");
    const ReviewOptions options = {.days = has_dates ? NULL : request_parameter(request, "days"),
                                   .from = request_parameter(request, "from"),
                                   .until = request_parameter(request, "until"),
                                   .tables = field_values(request, "tables"),
                                   .owners = field_values(request, "owner")};
    g_auto(ReviewScope) scope = {0};
    g_autoptr(GError) mistake = NULL;
    if (!review_scope_read(request->config, &options, &scope, &mistake)) {
        refuse(request, response, HTTP_BAD_REQUEST, &options, mistake->message);
        return true;
    }
    const bool has_turn = atomic_fetch_add(&reviews_under_way, 1) < MAX_REVIEWS_AT_ONCE;
    const bool answered = has_turn ? show_review(request, response, &options, &scope, error) : true;
    atomic_fetch_sub(&reviews_under_way, 1);
    if (!has_turn) {
        response_add_header(response, "Retry-After", "5");
        refuse(request, response, HTTP_TOO_MANY_REQUESTS, &options,
               "other reviews are being computed, so try again in a few seconds");
    }
    return answered;
}
