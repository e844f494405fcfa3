#include "checks/verdict/waiver_notes.h"

#include "checks/match/waived_keys.h"
#include "common/format.h"

void waivers_report(const DiffEvidence *evidence, TableResult *result)
{
    const GPtrArray *waivers = evidence->plan->request.waivers;
    for (guint i = 0; waivers != NULL && i < waivers->len; i++) {
        const Waiver *waiver = waivers->pdata[i];
        if (waiver->kind == WAIVER_KEY && !waiver_fits_key(waiver, evidence->plan))
            result_note(result, "the waiver of a row by %s covers nothing, since that is not the key", waiver->name);
        const int64_t *rows =
            evidence->classified_all ? g_hash_table_lookup(evidence->classification.waiver_rows, waiver) : NULL;
        if (rows == NULL)
            continue;
        g_autofree char *what = waiver->kind == WAIVER_KEY
                                    ? g_strdup_printf("%s, by %s", show_rows(*rows).text, waiver->name)
                                    : g_strdup_printf("%s differs in %s", waiver->name, show_rows(*rows).text);
        result_add_waiver(result, waiver, what);
    }
}
