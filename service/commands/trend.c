#include "common/names.h"
#include "service/commands/output_files.h"
#include "service/config/date_range.h"
#include "service/reports/trend/load.h"
#include "service/reports/trend/review_html.h"
#include "service/reports/trend/review_text.h"
#include "service/reports/trend/table_days.h"
#include "service/reports/trend/target_tables.h"

enum { DEFAULT_DAYS = 7, MAX_DAYS = 366 };

static bool read_until(const Invocation *call, const Config *config, Partition *last, GError **error)
{
    DateRange range;
    if (!option_given(call, "until"))
        return true;
    if (!dates_parse(option_text(call, "until"), config->timezone, &range, NULL) || range.first.grain != GRAIN_DAY ||
        range.first.wall != range.last.wall)
        return FAIL(error, ERROR_USAGE, "--until: \"%s\" is not one day, such as 2026-12-24, yesterday or today",
                    option_text(call, "until"));
    *last = range.last;
    return true;
}

static bool is_an_owner(const Config *config, const char *name)
{
    for (guint i = 0; i < config->entries->len; i++) {
        const char *owner = ((const TableConfig *)config->entries->pdata[i])->spec.owner;
        if (owner && name_equal_any_case(owner, name))
            return true;
    }
    return false;
}

/* Commas part owners, except in an owner's own name. */
static bool read_owners(const Invocation *call, const Config *config, char ***owners, GError **error)
{
    if (!option_given(call, "owner"))
        return true;
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (char *const *value = option_values(call, "owner"); *value; value++) {
        if (!**value || !g_utf8_validate(*value, -1, NULL))
            return FAIL(error, ERROR_USAGE, "--owner: write names or globs, such as payments,growth-*");
        g_auto(GStrv) names = g_strsplit(*value, ",", is_an_owner(config, *value) ? 1 : -1);
        for (char **name = names; *name; name++)
            g_strv_builder_add(list, g_strstrip(*name));
    }
    *owners = settings_keep(config->reader, g_strv_builder_end(list), (GDestroyNotify)g_strfreev);
    return true;
}

typedef struct {
    const Trend *trend;
    const json_t *review;
} ReviewPage;

static void write_html(FILE *out, const void *context)
{
    const ReviewPage *page = context;
    review_write_html(out, page->trend, page->review);
}

static bool present(const Invocation *call, const Trend *trend, GError **error)
{
    g_autoptr(json_t) review = review_new(trend);
    const bool lists_targets = !trend_is_filtered(trend) && trend->expected_tables->tables->len > 0;
    json_object_set_new(review, "uncovered",
                        lists_targets ? review_target_tables(trend->expected_tables) : json_null());
    if (call->json) {
        json_object_set_new(review, "tables", review_tables(trend));
        command_print_json(json_incref(review));
    } else {
        review_print(trend, review, option_given(call, "verbose"));
    }
    return output_file_write(call, "html", write_html, &(ReviewPage){.trend = trend, .review = review}, error);
}

static ExitStatus run_trend(const Invocation *call, GError **error)
{
    int64_t days = DEFAULT_DAYS;
    Partition last = {0};
    if (!option_integer(call, "days", 1, MAX_DAYS, &days, error))
        return EXIT_ERROR;
    if (!output_files_check(call, error))
        return EXIT_ERROR;
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    if (!config)
        return EXIT_ERROR;
    if (!read_until(call, config, &last, error))
        return EXIT_ERROR;
    TrendFilter filter = {0};
    if (!option_tables(call, config->reader, &filter.tables, error))
        return EXIT_ERROR;
    if (!read_owners(call, config, &filter.owners, error))
        return EXIT_ERROR;
    g_autoptr(Store) store = store_open(config->history, error);
    g_autoptr(Trend) trend =
        store ? trend_load(config, store, (guint)days, option_given(call, "until") ? &last : NULL, filter, error)
              : NULL;
    if (!trend)
        return EXIT_ERROR;
    return present(call, trend, error) ? EXIT_PASSED : EXIT_ERROR;
}

const Command command_trend = {
    .name = "trend",
    .summary = "Review the last days: what alerts, drifts, is late or goes unchecked, and what to do",
    .examples = "  odsrecon trend\n"
                "  odsrecon trend --owner payments --tables 'ledger_*'\n"
                "  odsrecon trend --days 28 --html month.html\n",
    .options =
        (const CommandOption[]){
            {"days", "N", "How many days of data, up to 366; default 7"},
            {"until", "DAY", "The last of them; default yesterday, and today too once it has a check"},
            {"tables", "GLOB,…", "Only these tables, by id"},
            {"owner", "NAME,…", "Only the tables of these owners"},
            {"html", "FILE", "Also write the review, with a heat map and charts, as one page that works offline"},
            {0},
        },
    .run = run_trend,
};
