#include "checks/plan/partition_survey.h"

#include "checks/db/sqlite/time_functions.h"
#include "checks/model/read_errors.h"
#include "checks/plan/bounds.h"
#include "common/format.h"

#include <inttypes.h>

/* A value such as 0 or -1 is likelier to be a placeholder than to show that the column holds times. */
#define NEAR_THE_EPOCH "BETWEEN '1969-12-31' AND '1970-01-02'"

typedef struct {
    const Relation *relation;
    const DbColumn *column;
    Grain grain;
    const DbType *counterpart; /* the type that it is compared with, or NULL */
    int64_t strays;            /* rows that no partition has, though their value is not NULL */
} ColumnSurvey;

enum { COUNT_IN_FORMAT, COUNT_OTHER_TIMES, COUNT_ALL, COUNT_TIMES, COUNTS };

typedef struct {
    const char *select;
    int64_t *counts;
    guint width;
} CountQuery;

static bool run_count(Db *db, void *context, GError **error)
{
    const CountQuery *query = context;
    g_autoptr(GPtrArray) rows = db_fetch_text(db, query->select, query->width, error);
    for (guint i = 0; rows != NULL && i < query->width; i++)
        query->counts[i] = db_cell_number(rows, 0, i, 0);
    return rows != NULL;
}

static bool count(const Relation *relation, CountQuery query, GError **error)
{
    if (!db_pool_run(relation->pool, run_count, &query, error))
        return read_error_mark(error, READ_ROWS, relation->label);
    return true;
}

/* A GLOB for what a format writes. NULL unless it is the year and other fields of two digits. */
static char *glob_of(const char *format, Grain grain)
{
    if (!g_regex_match_simple("^%Y([-/_.: T]?%[mdH])*\\z", format, G_REGEX_RAW, 0))
        return NULL;
    GString *glob = g_string_new(format);
    /* 2026122410 is an hour, and 1798113609 a Unix time. */
    g_string_replace(glob, "%Y", grain == GRAIN_HOUR ? "20[0-9][0-9]" : "[0-9][0-9][0-9][0-9]", 0);
    g_string_replace(glob, "%m", "[01][0-9]", 0);
    g_string_replace(glob, "%d", "[0-3][0-9]", 0);
    g_string_replace(glob, "%H", "[0-2][0-9]", 0);
    return g_string_free(glob, FALSE);
}

/* With $ for the column: whether the plain condition of its format can select the value. NULL if that is not known. */
static char *in_format_pattern(const ColumnSurvey *survey, const char *format)
{
    const DbType *type = &survey->column->type;
    const int64_t unit = bounds_epoch_unit(format);
    /* As text, 179811360 of 1975 sorts among the Unix times of 2026. */
    if (type_is_moment(type) || (unit != 0 && type->kind == TYPE_TEXT))
        return g_strdup("0");
    if (unit != 0)
        return g_strdup_printf("$ BETWEEN 1e8 * %" PRId64 " AND 1e11 * %" PRId64, unit, unit);
    g_autofree char *glob =
        glob_of(format != NULL ? format : bounds_default_format(type, survey->grain), survey->grain);
    if (glob == NULL)
        return NULL;
    return type_is_number(type) ? g_strdup_printf("$ = CAST($ AS INTEGER) AND CAST($ AS INTEGER) GLOB '%s'", glob)
                                : g_strdup_printf("typeof($) = 'text' AND $ GLOB '%s'", glob);
}

/* Whether the column has times that its plain condition would miss, and which can be selected as times instead. */
static bool holds_times(const ColumnSurvey *survey, const char *format, const int64_t counts[COUNTS])
{
    if (type_is_moment(&survey->column->type))
        return true;
    if (format != NULL)
        return bounds_epoch_unit(format) != 0 && counts[COUNT_OTHER_TIMES] > 0;
    /* A day's label reads as a time too. An hour's does not, so there the greater number decides. */
    return counts[COUNT_OTHER_TIMES] > (survey->grain == GRAIN_HOUR ? counts[COUNT_IN_FORMAT] : 0);
}

static TimeReading reading_of_times(const ColumnSurvey *survey, const int64_t counts[COUNTS], bool is_epoch)
{
    const DbType *type = &survey->column->type;
    if (types_are_dates(type, survey->counterpart != NULL ? survey->counterpart : type))
        return READING_DATES;
    /* Compared with a timestamp, a bare date among other times is a midnight in the connection's zone. */
    const bool faces_times = survey->counterpart != NULL && type_is_moment(survey->counterpart);
    const bool has_labels = type->kind == TYPE_DATE || (counts[COUNT_IN_FORMAT] > 0 && !is_epoch && !faces_times);
    return has_labels ? READING_DATES_AND_INSTANTS : READING_INSTANTS;
}

/* Rows that the user's filter leaves out are not meant to be checked. */
static bool count_filtered_strays(ColumnSurvey *survey, const char *is_stray, const char *name, GError **error)
{
    const Relation *relation = survey->relation;
    g_autofree char *select =
        g_strdup_printf("SELECT count(%s) FROM %s WHERE (%s) AND %s", name, relation->from, is_stray, relation->where);
    return count(relation, (CountQuery){.select = select, .counts = &survey->strays, .width = 1}, error);
}

static bool survey_column(ColumnSurvey *survey, PartitionColumn *spec, GError **error)
{
    const Relation *relation = survey->relation;
    g_autofree char *pattern = survey->column->type.dynamic ? in_format_pattern(survey, spec->format) : NULL;
    if (pattern == NULL)
        return true;
    g_autofree char *name = sql_name(relation->dialect, survey->column->name);
    g_autofree char *in_format = sql_fill(pattern, name);
    g_autofree char *time = time_functions_utc(name, relation->zone, relation->zone);
    const bool is_typed = type_is_moment(&survey->column->type);
    g_autofree char *is_other_time =
        is_typed ? g_strdup("0") : g_strdup_printf("NOT (%s) AND %s NOT " NEAR_THE_EPOCH, in_format, time);
    g_autofree char *select = g_strdup_printf(
        "SELECT count(CASE WHEN %s THEN 1 END), count(CASE WHEN %s THEN 1 END), count(%s), count(%s) FROM %s",
        in_format, is_other_time, name, time, relation->from);
    int64_t counts[COUNTS];
    if (!count(relation, (CountQuery){.select = select, .counts = counts, .width = COUNTS}, error))
        return false;

    const bool is_epoch = bounds_epoch_unit(spec->format) != 0;
    const bool by_time = holds_times(survey, spec->format, counts);
    if (by_time)
        spec->reading = reading_of_times(survey, counts, is_epoch);
    const bool takes_any_time = by_time || is_epoch || (spec->format == NULL && survey->grain == GRAIN_DAY);
    survey->strays = counts[COUNT_ALL] - counts[takes_any_time ? COUNT_TIMES : COUNT_IN_FORMAT];
    if (survey->strays == 0 || relation->where == NULL)
        return true;
    g_autofree char *is_stray = takes_any_time ? sql_fill("$ IS NULL", time) : sql_fill("NOT ($)", in_format);
    return count_filtered_strays(survey, is_stray, name, error);
}

static GArray *copy_columns(const GArray *columns)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(PartitionColumn)), columns->data, columns->len);
}

static const DbType *counterpart_of(const Plan *plan, Side side, const DbColumn *column)
{
    for (guint i = 0; i < plan->mappings->len; i++) {
        const DbColumn *const *stored = ((const ColumnMapping *)plan->mappings->pdata[i])->stored;
        if (stored[SOURCE] != NULL && stored[TARGET] != NULL && g_str_equal(stored[side]->name, column->name))
            return &stored[!side]->type;
    }
    return NULL;
}

static bool survey_relation(Plan *plan, Side side, Relation *relation, GError **error)
{
    const Partition partition = *plan->request.partition;
    g_autoptr(GArray) columns = copy_columns(plan->spec->side[side].partition);
    for (guint i = 0; i < columns->len; i++) {
        PartitionColumn *spec = &g_array_index(columns, PartitionColumn, i);
        const DbColumn *column = relation_need_column(relation, spec->column, "partition", error);
        if (column == NULL)
            return false;
        ColumnSurvey survey = {.relation = relation,
                               .column = column,
                               .grain = partition.grain,
                               .counterpart = counterpart_of(plan, side, column)};
        if (!survey_column(&survey, spec, error))
            return false;
        if (survey.strays > 0)
            g_ptr_array_add(plan->notes, g_strdup_printf("no check covers %s of %s, whose %s names no partition",
                                                         show_rows(survey.strays).text, relation->label, column->name));
    }
    g_array_set_size(relation->bounds, 0);
    return bounds_add(relation, columns, partition, plan->spec->timezone, error);
}

bool plan_survey_partitions(Plan *plan, GError **error)
{
    for (Side side = SOURCE; side < SIDES && !plan->request.schema_only; side++) {
        for (guint i = 0; i < plan->relations[side]->len; i++) {
            Relation *relation = plan_relation(plan, side, i);
            const bool is_dynamic =
                relation->bounds->len > 0 && g_array_index(relation->bounds, Bound, 0).column->type.dynamic;
            if (is_dynamic && !survey_relation(plan, side, relation, error))
                return false;
        }
    }
    return true;
}

GArray *partition_survey(const Relation *relation, const GArray *columns, Grain grain, GError **error)
{
    g_autoptr(GArray) surveyed = copy_columns(columns);
    for (guint i = 0; i < surveyed->len; i++) {
        PartitionColumn *spec = &g_array_index(surveyed, PartitionColumn, i);
        const DbColumn *column = relation_need_column(relation, spec->column, "partition", error);
        if (column == NULL)
            return NULL;
        if (!survey_column(&(ColumnSurvey){.relation = relation, .column = column, .grain = grain}, spec, error))
            return NULL;
    }
    return g_steal_pointer(&surveyed);
}
