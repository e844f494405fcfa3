#include "service/commands/output_files.h"
#include "service/reports/expected_tables.h"
#include "service/reports/trend/load.h"
#include "service/reports/trend/review_html.h"
#include "service/reports/trend/review_scope.h"
#include "service/reports/trend/review_text.h"
#include "service/reports/trend/table_days.h"
#include "service/reports/trend/target_tables.h"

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
    if (!output_files_check(call, error))
        return EXIT_ERROR;
    g_autoptr(Config) config = command_config(call, NEEDS_HISTORY, error);
    if (!config)
        return EXIT_ERROR;
    const ReviewOptions options = {.days = option_text(call, "days"),
                                   .until = option_text(call, "until"),
                                   .tables = option_values(call, "tables"),
                                   .owners = option_values(call, "owner")};
    g_auto(ReviewScope) scope = {0};
    if (!review_scope_read(config, &options, &scope, error))
        return EXIT_ERROR;
    expected_tables_warn_of_broken(config);
    g_autoptr(Store) store = store_open(config->history, error);
    g_autoptr(Trend) trend =
        store ? trend_load(config, store, scope.days, scope.has_last ? &scope.last : NULL, scope.filter, error) : NULL;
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
