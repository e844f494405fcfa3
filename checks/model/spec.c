#include "checks/model/spec.h"

#include "checks/model/placeholders.h"
#include "common/name_pairing.h"
#include "common/names.h"

#define UNSIGNED_NUMBER "(\\d{1,80}(\\.\\d{0,80})?|\\.\\d{1,80})([eE][-+]?\\d{1,3})?"

TableSpec table_spec_default(void)
{
    return (TableSpec){.grain = GRAIN_DAY,
                       .level = LEVEL_L2,
                       .max_in_flight = "25%",
                       .max_differences = 1000,
                       .sample = 1,
                       .slice_rows = 1000000,
                       .max_stream_rows = 10000000};
}

ColumnRule column_rule_default(void)
{
    return (ColumnRule){.scale = RULE_NO_LIMIT, .digits = RULE_NO_LIMIT};
}

bool spec_is_number(const char *text)
{
    return g_regex_match_simple("^[-+]?" UNSIGNED_NUMBER "\\z", text, G_REGEX_RAW, 0);
}

bool spec_is_threshold(const char *text)
{
    return g_regex_match_simple("^" UNSIGNED_NUMBER "%?\\z", text, G_REGEX_RAW, 0);
}

bool spec_check_placeholders(const char *text, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    const Placeholders any = {.name = "name",
                              .source = "source",
                              .table = "table",
                              .column = "column",
                              .partition = &(Partition){.grain = GRAIN_DAY},
                              .business_zone = utc,
                              .connection_zone = utc};
    g_autofree char *expanded = placeholders_expand(text, &any, error);
    return expanded != NULL;
}

bool spec_masks_loosely(char *const *masks, const char *name)
{
    g_autofree char *normal_name = name_normalise(name, "");
    for (; masks != NULL && *masks != NULL; masks++) {
        g_autofree char *normal_mask = name_normalise(*masks, "*?");
        if (name_matches(*masks, name) || name_matches(normal_mask, normal_name) || name_may_be_copy(*masks, name))
            return true;
    }
    return false;
}

bool spec_grades_extra_apart(const TableSpec *spec)
{
    return spec->extra.warning != NULL || spec->extra.critical != NULL;
}

bool spec_picks_by_date(const TableSpec *spec, Side side)
{
    const SideSpec *own = &spec->side[side];
    return (own->partition != NULL && own->partition->len > 0) || placeholders_name_a_date(own->query) ||
           placeholders_name_a_date(own->where);
}

bool spec_is_snapshot(const TableSpec *spec)
{
    return spec_picks_by_date(spec, TARGET) && !spec_picks_by_date(spec, SOURCE);
}

const char *side_name(Side side)
{
    return side == SOURCE ? "source" : "target";
}

const char *level_name(Level level)
{
    return level == LEVEL_L1 ? "L1" : level == LEVEL_L2 ? "L2" : "L3";
}
