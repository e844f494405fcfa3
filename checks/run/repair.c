/*
 * Writes statements key by key, into one temporary file for each section of the script, and then joins the files. No
 * portable statement picks one of several rows that share a key, so all of those are deleted and inserted again.
 */
#include "checks/run/repair.h"

#include "checks/model/placeholders.h"
#include "checks/repair/line_wrap.h"
#include "checks/repair/nested_forms.h"
#include "checks/repair/statements.h"
#include "checks/repair/time_forms.h"
#include "checks/run/diff_rows.h"
#include "checks/run/transformed_columns.h"
#include "checks/scan/packed_row.h"
#include "common/format.h"
#include "common/names.h"

#include <unistd.h>

enum { MAX_KEY_BYTES = 64 << 20, COPY_BYTES = 64 << 10 };

/* In the script's order: deletes come first, so that no insert meets a row that is about to go. */
typedef enum { SECTION_SKIPPED, SECTION_DELETE, SECTION_UPDATE, SECTION_INSERT, SECTIONS } ScriptSection;

typedef struct {
    ResourceBudget *budget;
    RepairWriter writer;
    RepairSummary *summary;
    const TransformedColumns *transformed;
    RowReader *readers[SIDES];
    FILE *files[SECTIONS];

    /* Of the current key. */
    GPtrArray *rows[SIDES]; /* payloads */
    size_t bytes;
    int64_t differing[ROW_KINDS];
    bool in_flight;
    int64_t waived;
    bool *differs;
    GString *texts[SECTIONS];
} Repair;

void repair_summary_clear(RepairSummary *summary)
{
    g_clear_pointer(&summary->transformed, g_ptr_array_unref);
}

static bool keep_row(void *context, const KeyedRecord *record, GError **error)
{
    Repair *repair = context;
    GPtrArray *rows = repair->rows[record->side];
    g_autoptr(GString) payload = g_string_new_len(record->payload, record->payload_length);
    if (!packed_row_expand(payload, sizeof(DetailHead), error))
        return false;
    repair->bytes += rows->len > 0 ? payload->len : 0;
    if (repair->bytes <= MAX_KEY_BYTES || rows->len == 0)
        g_ptr_array_add(rows, g_string_free(g_steal_pointer(&payload), FALSE));
    return true;
}

static bool keep_pair(void *context, const ClassifiedPair *pair, G_GNUC_UNUSED GError **error)
{
    Repair *repair = context;
    const Plan *plan = repair->writer.plan;
    if (pair->waived) {
        repair->waived += pair->count;
        return true;
    }
    repair->differing[pair->kind] += pair->count;
    repair->in_flight = repair->in_flight || pair->in_flight;
    for (guint i = 0; pair->kind == ROW_CHANGED && i < plan->columns->len; i++)
        repair->differs[i] = pair->differs[i] && plan_column(plan, i)->mapping->waiver == NULL;
    return true;
}

static const Row *row_at(const Repair *repair, Side side, guint position)
{
    /* This cannot fail: the same row was unpacked when it was classified. */
    return row_reader_unpack(repair->readers[side], repair->rows[side]->pdata[position], NULL);
}

/* Returns why the key cannot be fixed safely, or NULL. */
static char *write_statements(const Repair *repair)
{
    const RepairWriter *writer = &repair->writer;
    if (repair->bytes > MAX_KEY_BYTES)
        return g_strdup("too many rows share its key");
    if (plan_has_key(writer->plan) && repair->rows[SOURCE]->len == 1 && repair->rows[TARGET]->len == 1)
        return repair_write_update(writer, row_at(repair, SOURCE, 0), row_at(repair, TARGET, 0), repair->differs,
                                   repair->texts[SECTION_UPDATE]);
    if (repair->waived > 0)
        return g_strdup("a row that a waiver covers cannot be told from it");
    char *unsafe = NULL;
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < repair->rows[TARGET]->len && unsafe == NULL; i++) {
        g_autoptr(GString) statement = g_string_new(NULL);
        unsafe = repair_write_delete(writer, row_at(repair, TARGET, i), statement);
        if (g_hash_table_add(written, g_strdup(statement->str)))
            g_string_append(repair->texts[SECTION_DELETE], statement->str);
    }
    for (guint i = 0; i < repair->rows[SOURCE]->len && unsafe == NULL; i++)
        unsafe = repair_write_insert(writer, row_at(repair, SOURCE, i), repair->texts[SECTION_INSERT]);
    return unsafe;
}

/* Control characters are replaced, so that the text cannot end the comment. */
static void append_comment(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append(out, "-- ");
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at))
        g_string_append_unichar(out, g_unichar_iscntrl(g_utf8_get_char(at)) ? 0xFFFD : g_utf8_get_char(at));
    g_string_append_c(out, '\n');
}

static void write_reason(const Repair *repair, const char *reason)
{
    const Plan *plan = repair->writer.plan;
    const Row *row = row_at(repair, repair->rows[SOURCE]->len > 0 ? SOURCE : TARGET, 0);
    g_autoptr(GString) text = g_string_new(plan_has_key(plan) ? "Not fixed:" : "Not fixed: a row with no key");
    for (size_t i = 0; i < plan->role_end[ROLE_KEY]; i++) {
        g_autofree char *value = row_show(row, plan, i);
        g_string_append_printf(text, "%s %s = %s", i > 0 ? "," : "", plan_column(plan, i)->name,
                               value != NULL ? value : "NULL");
    }
    g_string_append_printf(text, ": %s.", reason);
    for (ScriptSection section = 0; section < SECTIONS; section++)
        g_string_truncate(repair->texts[section], 0);
    append_comment(repair->texts[SECTION_SKIPPED], text->str);
}

static bool end_key(void *context, GError **error)
{
    Repair *repair = context;
    const int64_t rows = repair->differing[ROW_MISSING] + repair->differing[ROW_EXTRA] + repair->differing[ROW_CHANGED];
    g_autofree char *unsafe = rows > 0 && !repair->in_flight ? write_statements(repair) : NULL;
    if (unsafe != NULL)
        write_reason(repair, unsafe);
    for (ScriptSection section = 0; section < SECTIONS; section++)
        if (section != SECTION_SKIPPED && repair->writer.target->dialect->wraps_lines)
            wrap_lines(repair->texts[section]);
    repair->summary->in_flight += repair->in_flight ? rows : 0;
    repair->summary->waived += repair->waived;
    repair->waived = 0;
    repair->summary->unsafe += unsafe != NULL ? rows : 0;
    for (DifferenceKind kind = 0; kind < ROW_KINDS; kind++) {
        repair->summary->fixed[kind] += unsafe == NULL && !repair->in_flight ? repair->differing[kind] : 0;
        repair->differing[kind] = 0;
    }
    for (Side side = SOURCE; side < SIDES; side++)
        g_ptr_array_set_size(repair->rows[side], 0);
    repair->bytes = 0;
    repair->in_flight = false;
    for (ScriptSection section = 0; section < SECTIONS; section++) {
        if (fputs(repair->texts[section]->str, repair->files[section]) < 0)
            return spill_fail(repair->budget, error);
        g_string_truncate(repair->texts[section], 0);
    }
    return true;
}

static void describe_transformed(const Repair *repair, GString *text)
{
    const TransformedColumns *columns = repair->transformed;
    for (guint i = 0; i < columns->names->len; i++) {
        g_autofree char *line =
            g_strdup_printf("Leaves alone %s: it differs in most rows and the table's check does not compare it, so "
                            "the sync changes it. To write the source's values, name it in --overwrite.",
                            (const char *)columns->names->pdata[i]);
        append_comment(text, line);
    }
    for (guint i = 0; i < columns->unknown->len && repair->summary->fixed[ROW_MISSING] > 0; i++) {
        g_autofree char *line = g_strdup_printf(
            "Writes %s as the source has it. No row is on both sides to show whether the sync masks or changes it.",
            (const char *)columns->unknown->pdata[i]);
        append_comment(text, line);
    }
}

static void describe_waivers(const Repair *repair, const TableResult *result, GString *text)
{
    if (repair->summary->waived > 0)
        g_string_append_printf(text, "-- Leaves alone %s that waivers cover.\n",
                               show_rows(repair->summary->waived).text);
    for (guint i = 0; i < result->waivers->len; i++) {
        const Waiver *waiver = result->waivers->pdata[i];
        g_autofree char *line = g_strdup_printf(
            "Updates no %s, which is waived, unless --overwrite names it. A row that is inserted gets the source's.",
            waiver->name);
        if (waiver->kind == WAIVER_COLUMN)
            append_comment(text, line);
    }
}

static char *heading(const Repair *repair, const TableResult *result)
{
    const RepairSummary *summary = repair->summary;
    const Plan *plan = repair->writer.plan;
    GString *text = g_string_new(NULL);
    g_autofree char *what = g_strdup_printf(
        "Fixes %s%s%s: %s missing, %s extra, %s changed.", result->relation[TARGET],
        plan_is_partitioned(plan) ? ", partition " : "", plan_is_partitioned(plan) ? result->partition : "",
        show_count(summary->fixed[ROW_MISSING]).text, show_count(summary->fixed[ROW_EXTRA]).text,
        show_count(summary->fixed[ROW_CHANGED]).text);
    append_comment(text, what);
    if (summary->in_flight > 0)
        g_string_append_printf(text, "-- Leaves alone %s in flight.\n", show_rows(summary->in_flight).text);
    describe_transformed(repair, text);
    describe_waivers(repair, result, text);
    if (summary->unsafe > 0)
        g_string_append_printf(text, "-- Cannot safely fix %s, listed below.\n", show_rows(summary->unsafe).text);
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        g_autofree char *lack = g_strdup_printf("Not fixed: the target has no column %s.", mapping->name);
        if (!mapping->ignored && !mapping_has_target(mapping))
            append_comment(text, lack);
    }
    return g_string_free(text, FALSE);
}

static void write_begin(const Relation *target, FILE *out)
{
    fprintf(out, "%s\n", target->dialect->begin);
    if (target->utc_offset == 0)
        return;
    g_autofree char *statement = sql_set_offset(target->dialect, target->utc_offset);
    fprintf(out, "%s;\n", statement);
}

/* If a section cannot be read back, the script has no COMMIT. */
static bool write_script(const Repair *repair, const TableResult *result, FILE *out, GError **error)
{
    for (ScriptSection section = 0; section < SECTIONS; section++)
        if (fseek(repair->files[section], 0, SEEK_SET) != 0)
            return spill_fail(repair->budget, error);
    g_autofree char *text = heading(repair, result);
    g_autofree char *buffer = g_malloc(COPY_BYTES);
    fputs(text, out);
    for (ScriptSection section = 0; section < SECTIONS; section++) {
        if (section == SECTION_DELETE)
            write_begin(repair->writer.target, out);
        for (size_t length = 0; (length = fread(buffer, 1, COPY_BYTES, repair->files[section])) > 0;)
            fwrite(buffer, 1, length, out);
        if (ferror(repair->files[section]))
            return spill_fail(repair->budget, error);
    }
    fputs("COMMIT;\n", out);
    return true;
}

static bool open_files(Repair *repair, GError **error)
{
    for (ScriptSection section = 0; section < SECTIONS; section++) {
        const int file = spill_open_file(repair->budget, error);
        if (file < 0)
            return false;
        repair->files[section] = fdopen(file, "w+");
        if (repair->files[section] == NULL) {
            close(file);
            return spill_fail(repair->budget, error);
        }
    }
    return true;
}

static bool repair_planned(ResourceBudget *budget, const Plan *plan, const TransformedColumns *transformed, FILE *out,
                           RepairSummary *summary, GError **error)
{
    const Relation *target = plan_relation(plan, TARGET, 0);
    g_autoptr(ScriptScope) scope = script_scope_new(budget, target, error);
    g_autoptr(GPtrArray) time_forms = scope != NULL ? time_forms_sample(budget, plan, error) : NULL;
    g_autofree bool *has_own_text = time_forms != NULL ? nested_forms_count(budget, plan, error) : NULL;
    if (has_own_text == NULL)
        return false;
    Repair repair = {.budget = budget,
                     .writer = {.plan = plan,
                                .target = target,
                                .codecs = plan_codecs(plan, TARGET, target),
                                .scope = scope,
                                .time_forms = time_forms,
                                .has_own_text = has_own_text},
                     .summary = summary,
                     .transformed = transformed,
                     .differs = g_new0(bool, plan->columns->len)};
    for (Side side = SOURCE; side < SIDES; side++) {
        repair.readers[side] = row_reader_new(plan, side);
        repair.rows[side] = g_ptr_array_new_with_free_func(g_free);
    }
    for (ScriptSection section = 0; section < SECTIONS; section++)
        repair.texts[section] = g_string_new(NULL);
    g_autoptr(TableResult) result = result_new(plan->spec, plan->request.partition);
    plan_describe(plan, result);
    const ClassifyListener listener = {.context = &repair, .row = keep_row, .pair = keep_pair, .end_key = end_key};
    bool ok = open_files(&repair, error);
    if (ok)
        ok = diff_rows(budget, plan, &listener, NULL, result, error);
    if (ok)
        ok = write_script(&repair, result, out, error);

    for (Side side = SOURCE; side < SIDES; side++) {
        row_reader_free(repair.readers[side]);
        g_ptr_array_unref(repair.rows[side]);
    }
    for (ScriptSection section = 0; section < SECTIONS; section++) {
        bytes_free(repair.texts[section]);
        g_clear_pointer(&repair.files[section], fclose);
    }
    g_ptr_array_unref(repair.writer.codecs);
    g_free(repair.differs);
    return ok;
}

/* A value can be escaped in every dialect, but a name cannot, and people read the script on a terminal. */
static bool has_plain_names(const Relation *target)
{
    bool plain = sql_is_plain_text(target->from, strlen(target->from));
    for (guint i = 0; plain && i < target->inputs->len; i++) {
        const char *name = relation_input(target, i)->column->name;
        plain = sql_is_plain_text(name, strlen(name));
    }
    return plain;
}

static bool check_overwrite(const Plan *plan, char *const *globs, GError **error)
{
    for (; globs != NULL && *globs != NULL; globs++) {
        bool found = false;
        for (guint i = 0; i < plan->mappings->len; i++)
            found = found || name_matches(*globs, ((const ColumnMapping *)plan->mappings->pdata[i])->name);
        if (!found)
            return FAIL(error, ERROR_USAGE, "--overwrite: %s has no column '%s'", plan_relation(plan, SOURCE, 0)->label,
                        *globs);
    }
    return true;
}

static bool repair_untransformed(ResourceBudget *budget, const Plan *plan, char *const *overwrite, FILE *out,
                                 RepairSummary *summary, GError **error)
{
    g_auto(TransformedColumns) transformed = {0};
    if (!transformed_columns_find(budget, plan, overwrite, &transformed, error))
        return false;
    summary->transformed = g_ptr_array_ref(transformed.names);
    if (transformed.names->len == 0)
        return repair_planned(budget, plan, &transformed, out, summary, error);
    CheckRequest request = plan->request;
    request.transformed_columns = (const char *const *)transformed.names->pdata;
    g_autoptr(Plan) narrower = plan_new(&request, PLAN_FOR_REPAIR);
    if (!plan_make(narrower, error))
        return false;
    if (!plan_matches_rows(narrower))
        return FAIL(error, ERROR_USAGE,
                    "the table has no key, and every column differs in most rows; run the sync again, or name the "
                    "columns in --overwrite");
    return repair_planned(budget, narrower, &transformed, out, summary, error);
}

bool check_repair(ResourceBudget *budget, const CheckRequest *request, char *const *overwrite, FILE *out,
                  RepairSummary *summary, GError **error)
{
    const SideSpec *sides = request->table->side;
    *summary = (RepairSummary){0};
    if (sides[SOURCE].query != NULL || sides[TARGET].query != NULL || placeholders_name_a_date(sides[TARGET].where))
        return FAIL(error, ERROR_USAGE,
                    "repair cannot fix a table that is read through a query, or whose target_where picks rows by "
                    "date, such as a change log or a zipper table; run its sync again");
    if (request->table->rules_only)
        return FAIL(error, ERROR_USAGE, "repair needs the source's rows, but the table has baseline = \"none\"");
    if (request->baseline_reason != NULL)
        return FAIL(error, ERROR_USAGE, "repair needs the source's rows, but %s", request->baseline_reason);
    CheckRequest whole = *request;
    whole.level = LEVEL_L3;
    whole.resume_dir = NULL;
    g_autoptr(GPtrArray) waivers = g_ptr_array_new();
    for (guint i = 0; request->waivers != NULL && i < request->waivers->len; i++) {
        Waiver *waiver = request->waivers->pdata[i];
        if (waiver->kind != WAIVER_COLUMN || !name_matches_any(overwrite, waiver->name))
            g_ptr_array_add(waivers, waiver);
    }
    whole.waivers = waivers;
    g_autoptr(Plan) plan = plan_new(&whole, PLAN_FOR_REPAIR);
    if (!plan_make(plan, error))
        return false;
    if (plan->relations[TARGET]->len == 0 || !plan_matches_rows(plan))
        return FAIL(error, ERROR_USAGE,
                    "the target has no such table, or none of its columns; create it, and run the sync");
    const Dialect *dialect = plan_relation(plan, TARGET, 0)->dialect;
    if (dialect->begin == NULL)
        return FAIL(error, ERROR_USAGE, "the %s dialect cannot fix rows in a transaction; run the sync again",
                    dialect->name);
    if (!has_plain_names(plan_relation(plan, TARGET, 0)))
        return FAIL(error, ERROR_USAGE, "a name in the target has a control character; run the sync again");
    if (!check_overwrite(plan, overwrite, error))
        return false;
    return repair_untransformed(budget, plan, overwrite, out, summary, error);
}
