#include "checks/values/threshold.h"

bool threshold_is_share(const char *threshold)
{
    return g_str_has_suffix(threshold, "%");
}

int threshold_compare(const char *threshold, const Ratio *difference, const Ratio *whole)
{
    const bool share = threshold_is_share(threshold);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Number number = {0};
    number_parse(threshold, strlen(threshold) - share, true, scratch, &number);
    g_auto(Ratio) limit = ratio_of_number(&number);
    if (share) {
        g_auto(Ratio) hundred = ratio_of_count(100);
        mpq_mul(&limit, &limit, mpq_sgn(whole) != 0 ? whole : difference);
        mpq_div(&limit, &limit, &hundred);
    }
    return mpq_cmp(difference, &limit);
}
