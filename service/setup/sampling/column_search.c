#include "service/setup/sampling/column_search.h"

#include "checks/plan/column_lookup.h"
#include "common/name_pairing.h"
#include "common/names.h"
#include "service/setup/sampling/agreement.h"
#include "service/setup/sampling/column_names.h"

typedef struct {
    guint source;
    guint target;
    guint misses;
    guint distance;
} Rename;

static void claim(TableSample *sample, guint source, gint target)
{
    if (sample->copies[source] == NO_COPY && target != NO_COPY && sample_origin(sample, (guint)target) == NO_COPY)
        sample->copies[source] = target;
}

/* A NamePair for each of the source's columns, as a check would pair them if there were no rules. */
static GArray *pair_names(const TableSample *sample)
{
    g_autoptr(GPtrArray) originals = table_column_names(sample->sides[SOURCE]->table);
    g_autoptr(GPtrArray) copies = table_column_names(sample->sides[TARGET]->table);
    return names_pair(originals, copies, sampled_relation(sample->sides[TARGET])->dialect->name_limit);
}

void sample_pair_by_name(TableSample *sample)
{
    const guint width = sample_width(sample, SOURCE);
    for (guint i = 0; i < width; i++)
        sample->copies[i] = NO_COPY;
    for (guint i = 0; i < width; i++)
        if (sample_hint(sample, i))
            claim(sample, i, sample_position(sample, TARGET, sample_hint(sample, i)->target));
    for (int loosely = 0; loosely < 2; loosely++) {
        for (guint i = 0; i < width; i++) {
            const char *name = sample_column(sample, SOURCE, i)->name;
            if (sample->copies[i] == NO_COPY && (loosely || db_table_column(sample->sides[TARGET]->table, name)))
                claim(sample, i, sample_position(sample, TARGET, name));
        }
    }
    g_autoptr(GArray) pairs = pair_names(sample);
    for (guint i = 0; i < width; i++)
        claim(sample, i, sample_position(sample, TARGET, g_array_index(pairs, NamePair, i).copy));
}

bool sample_is_spare(const TableSample *sample, guint target)
{
    const DbColumn *column = sample_column(sample, TARGET, target);
    return sample_origin(sample, target) == NO_COPY && column_is_sampled(column) && column_name_is_printable(column);
}

static int compare_renames(const void *first, const void *second)
{
    const Rename *one = first;
    const Rename *other = second;
    return one->misses != other->misses ? (int)one->misses - (int)other->misses
                                        : (int)one->distance - (int)other->distance;
}

static guint distance(const TableSample *sample, guint source, guint target)
{
    return column_names_are_alike(sample_column(sample, SOURCE, source), sample_column(sample, TARGET, target))
               ? 0
               : 1 + (guint)ABS((gint)source - (gint)target);
}

void sample_pair_by_value(TableSample *sample)
{
    g_autoptr(GArray) renames = g_array_new(false, false, sizeof(Rename));
    for (guint target = 0; target < sample_width(sample, TARGET) && sample->pairs->len > 0; target++) {
        if (!sample_is_spare(sample, target))
            continue;
        for (guint source = 0; source < sample_width(sample, SOURCE); source++) {
            if (sample->copies[source] != NO_COPY)
                continue;
            const Agreement agreement = agreement_of(sample, sample->pairs, source, target);
            if (!agreement_shows_a_copy(agreement))
                continue;
            const Rename rename = {source, target, agreement.misses, distance(sample, source, target)};
            g_array_append_val(renames, rename);
        }
    }
    g_array_sort(renames, compare_renames);
    for (guint i = 0; i < renames->len; i++)
        claim(sample, g_array_index(renames, Rename, i).source, (gint)g_array_index(renames, Rename, i).target);
}

/* Whether the nearest columns before and after it that have copies are as far from this one as their copies are. */
static bool stands_in_its_place(const TableSample *sample, guint source, guint target)
{
    const gint width = (gint)sample_width(sample, SOURCE);
    for (gint step = -1; step <= 1; step += 2) {
        gint at = (gint)source + step;
        while (at >= 0 && at < width && sample->copies[at] == NO_COPY)
            at += step;
        if (at == width || (at < 0 ? source != target : sample->copies[at] - at != (gint)target - (gint)source))
            return false;
    }
    return true;
}

/* Not the warehouse's own. */
static bool may_be_a_copy(const TableSample *sample, guint target)
{
    return sample_origin(sample, target) == NO_COPY && !sample_is_partition_column(sample, target) &&
           !column_is_named(sample_column(sample, TARGET, target), NAMED_LOAD_TIME);
}

gint sample_spare_in_its_place(const TableSample *sample, guint source)
{
    const DbColumn *column = sample_column(sample, SOURCE, source);
    for (guint target = 0; target < sample_width(sample, TARGET) && column_is_sampled(column); target++) {
        const DbType *type = &sample_column(sample, TARGET, target)->type;
        const bool is_alike = type->kind == TYPE_TEXT || type->kind == TYPE_ANY ||
                              (type_is_number(type) == type_is_number(&column->type) &&
                               type_is_moment(type) == type_is_moment(&column->type));
        if (is_alike && sample_is_spare(sample, target) && may_be_a_copy(sample, target) &&
            stands_in_its_place(sample, source, target))
            return (gint)target;
    }
    return NO_COPY;
}

/* Values that hardly vary are no evidence by themselves. A wrong pair would alert, where ignoring would hide. */
static void pair_by_weak_signs(TableSample *sample, guint source, const char **suggestion)
{
    const DbColumn *column = sample_column(sample, SOURCE, source);
    for (guint target = 0; target < sample_width(sample, TARGET) && sample->pairs->len > 0; target++) {
        const DbColumn *spare = sample_column(sample, TARGET, target);
        if (!sample_is_spare(sample, target) ||
            agreement_of(sample, sample->pairs, source, target).misses > sample->pairs->len / 20)
            continue;
        const bool alike = column_names_are_alike(column, spare);
        if (alike || stands_in_its_place(sample, source, target)) {
            sample->copies[source] = (gint)target;
            FINDINGS_DOUBT(sample->findings, "%s is paired with %s by its %s, since its values say too little",
                           column->name, spare->name, alike ? "name" : "place");
            return;
        }
        *suggestion = *suggestion ? *suggestion : spare->name;
    }
}

static bool has_spare_column(const TableSample *sample)
{
    for (guint i = 0; i < sample_width(sample, TARGET); i++)
        if (may_be_a_copy(sample, i))
            return true;
    return false;
}

static void settle_missing(TableSample *sample, guint source)
{
    Findings *findings = sample->findings;
    ColumnFinding *column = findings_column(findings, source);
    const char *name = column->source->name;
    if (sample_job_omits(sample, source)) {
        column->ignored = true;
        return;
    }
    const char *suggestion = NULL;
    pair_by_weak_signs(sample, source, &suggestion);
    if (sample->copies[source] != NO_COPY)
        return;
    column->unexplained = has_spare_column(sample);
    column->ignored = sample->pairs->len >= MIN_EVIDENCE || !column->unexplained;
    if (!column->ignored)
        FINDINGS_DOUBT(findings, "too few rows show where %s goes; it alerts until it has a `target` or is ignored",
                       name);
    else if (suggestion)
        FINDINGS_DOUBT(findings, "%s is ignored; it may be %s, but its values say too little", name, suggestion);
    else
        FINDINGS_DOUBT(findings, "%s is ignored, since the target has no copy of it", name);
}

/* Settings name columns by globs, in any case. One that matched another column too would hide its faults. */
static void drop_if_ambiguous(const TableSample *sample, ColumnFinding *column)
{
    Findings *findings = sample->findings;
    const DbColumn *source = column->source;
    for (guint i = 0; i < sample_width(sample, SOURCE); i++) {
        const DbColumn *other = sample_column(sample, SOURCE, i);
        if (other == source || !name_matches(source->name, other->name))
            continue;
        if (g_ptr_array_find(findings->key, source->name, NULL))
            g_ptr_array_set_size(findings->key, 0);
        *column = (ColumnFinding){.source = source, .rule = column_rule_default(), .masked = column->masked};
        FINDINGS_DOUBT(findings, "%s cannot be named apart from %s, so it has no setting and will alert", source->name,
                       other->name);
        return;
    }
}

void sample_report_columns(TableSample *sample)
{
    Findings *findings = sample->findings;
    guint renamed = 0;
    guint omitted = 0;
    guint fewest = G_MAXUINT;
    g_autoptr(GArray) pairs = pair_names(sample);
    for (guint i = 0; i < sample_width(sample, SOURCE); i++) {
        ColumnFinding *column = findings_column(findings, i);
        omitted += sample->copies[i] == NO_COPY && sample_job_omits(sample, i);
        if (sample->copies[i] == NO_COPY)
            settle_missing(sample, i);
        if (sample->copies[i] != NO_COPY)
            column->copy = sample_column(sample, TARGET, (guint)sample->copies[i]);
        if (column->copy && table_paired_column(sample->sides[TARGET]->table, column->source->name) != column->copy &&
            g_strcmp0(g_array_index(pairs, NamePair, i).copy, column->copy->name) != 0)
            column->rule.target = column->copy->name;
        if (!column_finding_is_plain(column) || column->rule.target)
            drop_if_ambiguous(sample, column);
        if (column->rule.target && column_finding_is_plain(column) && !column->unexplained && sample->pairs->len > 0) {
            renamed++;
            const Agreement agreement = agreement_of(sample, sample->pairs, i, (guint)sample->copies[i]);
            fewest = MIN(fewest, agreement.equal);
        }
    }
    if (omitted > 0)
        FINDINGS_EVIDENCE(findings, "the job leaves out %u %s", omitted, omitted == 1 ? "column" : "columns");
    if (renamed > 0)
        FINDINGS_EVIDENCE(findings, "%u renamed, %sequal in %u/%u", renamed, renamed > 1 ? "each " : "", fewest,
                          sample->pairs->len);
}
