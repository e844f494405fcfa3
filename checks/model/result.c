#include "checks/model/result.h"

static const char *const status_names[] = {"match", "differ", "error", "waiting", NULL};
static const char *const severity_names[] = {"none", "minor", "warning", "critical", NULL};
static const char *const kind_names[] = {"missing", "extra", "changed", NULL};
static const char *const level_names[] = {"L1", "L2", "L3", NULL};

static char *copy_text(const char *text)
{
    return text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

static void free_sides(char *const value[SIDES])
{
    g_free(value[SOURCE]);
    g_free(value[TARGET]);
}

static void field_free(gpointer data)
{
    Field *field = data;
    g_free(field->name);
    g_free(field->value);
    g_free(field);
}

static void metric_free(gpointer data)
{
    Metric *metric = data;
    g_free(metric->name);
    g_clear_pointer(&metric->group, g_ptr_array_unref);
    free_sides(metric->value);
    g_free(metric);
}

static void column_difference_free(gpointer data)
{
    ColumnDifference *column = data;
    g_free(column->name);
    free_sides(column->value);
    g_free(column);
}

Difference *difference_new(DifferenceKind kind)
{
    Difference *difference = g_new(Difference, 1);
    *difference = (Difference){.kind = kind, .columns = g_ptr_array_new_with_free_func(column_difference_free)};
    return difference;
}

void difference_free(Difference *difference)
{
    if (difference == NULL)
        return;
    g_free(difference->shard);
    g_clear_pointer(&difference->key, g_ptr_array_unref);
    g_ptr_array_unref(difference->columns);
    g_free(difference);
}

static void cause_free(gpointer data)
{
    Cause *cause = data;
    g_free(cause->code);
    g_free(cause->evidence);
    g_free(cause->next);
    g_free(cause);
}

static void schema_finding_free(gpointer data)
{
    SchemaFinding *finding = data;
    g_free(finding->aspect);
    g_free(finding->column);
    free_sides(finding->value);
    g_free(finding->message);
    g_free(finding);
}

static void count_free(gpointer data)
{
    NamedCount *count = data;
    g_free(count->name);
    g_free(count);
}

static void forget_counts(TableResult *result)
{
    result->rows = (RowCounts){.side = {COUNT_UNKNOWN, COUNT_UNKNOWN},
                               .kind = {COUNT_UNKNOWN, COUNT_UNKNOWN, COUNT_UNKNOWN},
                               .in_flight = COUNT_UNKNOWN};
}

TableResult *result_new(const TableSpec *spec, const Partition *partition)
{
    TableResult *result = g_new0(TableResult, 1);
    if (spec != NULL) {
        result->table = copy_text(spec->id);
        result->owner = copy_text(spec->owner);
    }
    result->level = result->configured_level = spec != NULL ? spec->level : LEVEL_L1;
    char label[PARTITION_LABEL_SIZE];
    result->partition = partition != NULL ? g_strdup(partition_label(*partition, label)) : NULL;
    forget_counts(result);
    result->metrics = g_ptr_array_new_with_free_func(metric_free);
    result->differences = g_ptr_array_new_with_free_func((GDestroyNotify)difference_free);
    result->column_rows = g_ptr_array_new_with_free_func(count_free);
    result->shard_rows = g_ptr_array_new_with_free_func(count_free);
    result->causes = g_ptr_array_new_with_free_func(cause_free);
    result->schema = g_ptr_array_new_with_free_func(schema_finding_free);
    GPtrArray **const strings[] = {&result->findings, &result->notes,     &result->key_columns,
                                   &result->covered,  &result->uncovered, &result->ignored};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        *strings[i] = g_ptr_array_new_with_free_func(g_free);
    result->sampled = 1;
    result->started_at = g_get_real_time();
    return result;
}

void result_free(TableResult *result)
{
    if (result == NULL)
        return;
    GPtrArray *const lists[] = {result->metrics,     result->differences, result->column_rows, result->shard_rows,
                                result->causes,      result->schema,      result->findings,    result->notes,
                                result->key_columns, result->covered,     result->uncovered,   result->ignored};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    char *const texts[] = {result->table, result->partition,   result->owner,         result->method,
                           result->error, result->unreachable, result->differs_since, result->digest_layout};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    free_sides(result->relation);
    free_sides(result->filter);
    g_free(result);
}

void result_fail(TableResult *result, const GError *error)
{
    GPtrArray *const lists[] = {result->metrics, result->differences, result->column_rows, result->shard_rows,
                                result->causes,  result->findings,    result->covered};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_set_size(lists[i], 0);
    forget_counts(result);
    result->examined_rows = 0;
    result->lower_bounds = false;
    result->status = STATUS_ERROR;
    result->severity = severity_of_failure(result->configured_level);
    g_free(result->error);
    result->error = copy_text(error->message);
    result->interrupted = error_is(error, ERROR_INTERRUPTED);
}

static char *format_text(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

static char *format_text(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return copy_text(text);
}

void result_raise(TableResult *result, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_insert(result->findings, severity > result->severity ? 0 : -1, format_text(format, arguments));
    va_end(arguments);
    result->severity = MAX(result->severity, severity);
}

void result_note(TableResult *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = format_text(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(result->notes, note, g_str_equal, NULL))
        g_free(note);
    else
        g_ptr_array_add(result->notes, note);
}

static gpointer add_copy(GPtrArray *list, gconstpointer item, size_t size)
{
    gpointer copy = g_memdup2(item, size);
    g_ptr_array_add(list, copy);
    return copy;
}

Metric *result_add_metric(TableResult *result, const char *name, const char *source, const char *target)
{
    const Metric metric = {.name = copy_text(name), .value = {copy_text(source), copy_text(target)}};
    return add_copy(result->metrics, &metric, sizeof metric);
}

Difference *result_add_difference(TableResult *result, DifferenceKind kind)
{
    Difference *difference = difference_new(kind);
    g_ptr_array_add(result->differences, difference);
    return difference;
}

Cause *result_add_cause(TableResult *result, const char *code, const char *evidence, const char *next)
{
    const Cause cause = {.code = copy_text(code), .evidence = copy_text(evidence), .next = copy_text(next)};
    return add_copy(result->causes, &cause, sizeof cause);
}

SchemaFinding *result_add_schema(TableResult *result, const char *aspect, const char *column, const char *source,
                                 const char *target, const char *message)
{
    const SchemaFinding finding = {.aspect = copy_text(aspect),
                                   .column = copy_text(column),
                                   .value = {copy_text(source), copy_text(target)},
                                   .message = copy_text(message)};
    return add_copy(result->schema, &finding, sizeof finding);
}

const Metric *result_find_metric(const TableResult *result, const char *name)
{
    for (guint i = 0; i < result->metrics->len; i++) {
        const Metric *metric = result->metrics->pdata[i];
        if (metric->group == NULL && strcmp(metric->name, name) == 0)
            return metric;
    }
    return NULL;
}

const Metric *result_find_sum(const TableResult *result, const char *column)
{
    g_autofree char *name = g_strconcat("sum:", column, NULL);
    return result_find_metric(result, name);
}

Cause *result_find_cause(const TableResult *result, const char *code)
{
    for (guint i = 0; i < result->causes->len; i++)
        if (strcmp(((const Cause *)result->causes->pdata[i])->code, code) == 0)
            return result->causes->pdata[i];
    return NULL;
}

void difference_add_column(Difference *difference, const char *name, const char *source, const char *target)
{
    const ColumnDifference column = {.name = copy_text(name), .value = {copy_text(source), copy_text(target)}};
    add_copy(difference->columns, &column, sizeof column);
}

GPtrArray *fields_new(void)
{
    return g_ptr_array_new_with_free_func(field_free);
}

void fields_add(GPtrArray *fields, const char *name, const char *value)
{
    const Field field = {.name = copy_text(name), .value = copy_text(value)};
    add_copy(fields, &field, sizeof field);
}

void counts_add(GPtrArray *counts, const char *name, int64_t rows)
{
    const NamedCount count = {.name = copy_text(name), .rows = rows};
    add_copy(counts, &count, sizeof count);
}

GPtrArray *result_pick_differences(const TableResult *result, guint limit, int64_t *total)
{
    guint kinds = 0;
    *total = 0;
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++) {
        *total += MAX(result->rows.kind[kind], 0);
        kinds += result->rows.kind[kind] > 0;
    }
    const guint share = result->differences->len <= limit ? limit : limit / MAX(kinds, 1);
    guint seen[ROW_KINDS] = {0};
    GPtrArray *picked = g_ptr_array_new();
    for (guint i = 0; i < result->differences->len; i++) {
        Difference *difference = result->differences->pdata[i];
        if (seen[difference->kind]++ < share)
            g_ptr_array_add(picked, difference);
    }
    return picked;
}

Severity severity_of_failure(Level level)
{
    return level == LEVEL_L3 ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

int result_compare_worst_first(gconstpointer a, gconstpointer b)
{
    static const int status_rank[] = {
        [STATUS_DIFFER] = 0, [STATUS_ERROR] = 1, [STATUS_WAITING] = 2, [STATUS_MATCH] = 3};
    const TableResult *first = *(TableResult *const *)a;
    const TableResult *second = *(TableResult *const *)b;
    if (first->severity != second->severity)
        return (int)second->severity - (int)first->severity;
    if (first->status != second->status)
        return status_rank[first->status] - status_rank[second->status];
    const int order = g_strcmp0(first->table, second->table);
    return order != 0 ? order : g_strcmp0(first->partition, second->partition);
}

const char *status_name(Status status)
{
    return status_names[status];
}

const char *severity_name(Severity severity)
{
    return severity_names[severity];
}

const char *difference_kind_name(DifferenceKind kind)
{
    return kind_names[kind];
}

/* The position of `text` among `names`, or -1. */
static int position_of(const char *const *names, const char *text)
{
    for (int i = 0; text != NULL && names[i] != NULL; i++)
        if (g_ascii_strcasecmp(names[i], text) == 0)
            return i;
    return -1;
}

bool status_parse(const char *text, Status *status)
{
    const int position = position_of(status_names, text);
    if (position >= 0)
        *status = (Status)position;
    return position >= 0;
}

bool severity_parse(const char *text, Severity *severity)
{
    const int position = position_of(severity_names, text);
    if (position >= 0)
        *severity = (Severity)position;
    return position >= 0;
}

bool difference_kind_parse(const char *text, DifferenceKind *kind)
{
    const int position = position_of(kind_names, text);
    if (position >= 0)
        *kind = (DifferenceKind)position;
    return position >= 0;
}

bool level_parse(const char *text, Level *level)
{
    const int position = position_of(level_names, text);
    if (position >= 0)
        *level = (Level)(LEVEL_L1 + position);
    return position >= 0;
}
