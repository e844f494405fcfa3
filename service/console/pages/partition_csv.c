#include "service/console/pages/partition_csv.h"

#include "service/console/http/row_values.h"
#include "service/console/pages/partition_view.h"
#include "service/reports/signoff/csv.h"

#include <inttypes.h>

enum { MAX_NAME_CHARACTERS = 60 };

/* Only letters and digits of the id are kept. `filename*` has those of any script, and `filename` those of ASCII. */
static char *disposition(const PartitionView *view)
{
    g_autoptr(GString) name = g_string_new(NULL);
    const char *at = view->table->id;
    for (int count = 0; *at && count < MAX_NAME_CHARACTERS; at = g_utf8_next_char(at), count++)
        g_string_append_unichar(name, g_unichar_isalnum(g_utf8_get_char(at)) ? g_utf8_get_char(at) : '_');
    g_string_append_printf(name, "-%s-check-%" PRId64 ".csv", view->label, view->shown.id);
    g_autofree char *escaped = g_uri_escape_string(name->str, NULL, false);
    g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
    return g_strdup_printf("attachment; filename=\"%s\"; filename*=UTF-8''%s", name->str, escaped);
}

bool page_partition_csv(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    if (!row_values_require(request, response, error))
        return false;
    g_autoptr(PartitionView) view = partition_view_load(request, response, error);
    if (!view)
        return false;
    if (!view->shown.id)
        return REFUSE(response, HTTP_NOT_FOUND, error, "%s %s has no check", view->table->id, view->label);
    if (view->shown.pruned)
        return REFUSE(response, HTTP_NOT_FOUND, error,
                      "the rows of this check are no longer kept: see retention.row_values");
    TableResult *result = row_values_load_excerpt(request, view->table, &view->shown,
                                                  (ExcerptRange){.rows = view->shown.listed.rows}, error);
    if (!result)
        return false;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_ptr_array_add(results, result);
    report_write_csv(response_begin(response, HTTP_OK, "text/csv; charset=utf-8"), &(Report){.results = results});
    g_autofree char *header = disposition(view);
    response_add_header(response, "Content-Disposition", header);
    return true;
}
