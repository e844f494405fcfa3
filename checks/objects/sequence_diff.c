#include "checks/objects/sequence_diff.h"

#include "checks/objects/sequence_position.h"

/* What is read at one side. */
typedef struct {
    const DbObject *sequence;
    bool with_values;  /* of its column */
    GPtrArray *values; /* one row: the lowest and the highest */
    SequenceState state;
    char *refusal; /* why it could not be read */
} SequenceReading;

static void reading_clear(SequenceReading *reading)
{
    g_clear_pointer(&reading->values, g_ptr_array_unref);
    g_clear_pointer(&reading->refusal, g_free);
    sequence_state_clear(&reading->state);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SequenceReading, reading_clear)

/* The values come first, so that a row which is added meanwhile cannot make the sequence look behind. */
static bool read_in_session(Db *db, void *context, GError **error)
{
    SequenceReading *reading = context;
    const DbObject *sequence = reading->sequence;
    reading_clear(reading);
    if (reading->with_values) {
        g_autofree char *column = sql_name(db->dialect, sequence->columns->pdata[0]);
        g_autofree char *table = sql_table(db->dialect, sequence->text[OBJECT_SCHEMA], sequence->text[OBJECT_TABLE]);
        g_autofree char *select = g_strdup_printf("SELECT MIN(%s), MAX(%s) FROM %s", column, column, table);
        reading->values = db_fetch_text(db, select, 2, error);
        if (reading->values == NULL)
            return false;
    }
    return db->dialect->objects->read_sequence(db, sequence, &reading->state, error);
}

static bool read_side(const Migration *migration, Side side, SequenceReading *reading, GError **error)
{
    if (migration->catalog[side]->dialect->objects->read_sequence == NULL)
        return true;
    g_autoptr(GError) failure = NULL;
    if (db_pool_run(migration_pool(migration->request, side), read_in_session, reading, &failure))
        return true;
    if (!error_is_refusal(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    reading->refusal = reason_at(side, failure->message);
    return true;
}

/* One of the target's sequences, and what it is held against. */
typedef struct {
    const Migration *migration;
    const char *table; /* its id; NULL if it numbers no column */
    const DbObject *target;
    const char *label;
    bool masked;
} SequenceCheck;

static ObjectResult *add_result(const SequenceCheck *check, ObjectStatus status, const char *message)
{
    return object_results_add(check->migration->results, OBJECT_SEQUENCE, check->table, check->label, status, message);
}

/* `column` is NULL if it was held against the source's sequence. */
static char *describe(const SequenceCheck *check, const SequencePosition *position, const char *column, bool descends)
{
    if (position->standing == SEQUENCE_UNKNOWN)
        return g_strdup("its next value, or what that must exceed, is not known as a whole number");
    if (position->standing == SEQUENCE_EXHAUSTED)
        return g_strdup("it has no free value left: widen its range, or its column's type");
    const char *next = check->masked ? MASKED : position->next;
    const char *last = check->masked ? MASKED : position->last;
    if (position->last == NULL)
        return g_strdup_printf("its next value is %s, and %s has no values", next, column);
    g_autofree char *used = column != NULL
                                ? g_strdup_printf("the %s %s is %s", descends ? "lowest" : "highest", column, last)
                                : g_strdup_printf("the source's has reached %s", last);
    if (position->standing == SEQUENCE_MAY_BE_BEHIND)
        return g_strdup_printf("%s; the server may hold values before %s in memory, where no query shows them", used,
                               next);
    return g_strdup_printf("its next value is %s, %s %s", next, position->standing == SEQUENCE_AHEAD ? "and" : "but",
                           used);
}

static void report(const SequenceCheck *check, const SequencePosition *position, const char *column, bool descends)
{
    static const ObjectStatus statuses[] = {[SEQUENCE_AHEAD] = OBJECT_MATCH,
                                            [SEQUENCE_BEHIND] = OBJECT_DIFFER,
                                            [SEQUENCE_MAY_BE_BEHIND] = OBJECT_NOT_COMPARED,
                                            [SEQUENCE_EXHAUSTED] = OBJECT_DIFFER,
                                            [SEQUENCE_UNKNOWN] = OBJECT_NOT_COMPARED};
    g_autofree char *message = describe(check, position, column, descends);
    ObjectResult *result = add_result(check, statuses[position->standing], message);
    if (position->restart == NULL)
        return;
    const ObjectCatalog *catalog = check->migration->catalog[TARGET];
    const SequenceRestart restart = {.last_value = check->masked ? NULL : position->last,
                                     .next_value = check->masked ? NULL : position->restart,
                                     .by_columns = column != NULL,
                                     .descends = descends};
    g_autofree char *fix = catalog->dialect->objects->restart_sequence(catalog, check->target, &restart);
    result->fix = fix != NULL ? g_utf8_make_valid(fix, -1) : NULL;
}

static void report_against_source(const SequenceCheck *check, const SequenceState *source, const SequenceState *target)
{
    g_autofree char *furthest = sequence_last_given(source, false);
    g_autofree char *nearest = sequence_last_given(source, true);
    if (furthest == NULL) {
        report(check, &(SequencePosition){.standing = SEQUENCE_UNKNOWN}, NULL, false);
        return;
    }
    if (target->increment != NULL && sequence_descends(source) != sequence_descends(target)) {
        add_result(check, OBJECT_DIFFER, "one side's counts up, and the other's down");
        return;
    }
    g_auto(SequencePosition) position = sequence_position(target, furthest, NULL);
    g_auto(SequencePosition) at_best = sequence_position(target, nearest, NULL);
    if (position.standing == SEQUENCE_BEHIND && at_best.standing != SEQUENCE_BEHIND)
        position.standing = SEQUENCE_MAY_BE_BEHIND;
    report(check, &position, NULL, sequence_descends(target));
}

static bool hold_against_source(const SequenceCheck *check, const DbObject *source, GError **error)
{
    g_auto(SequenceReading) original = {.sequence = source};
    g_auto(SequenceReading) copy = {.sequence = check->target};
    if (source != NULL && !read_side(check->migration, SOURCE, &original, error))
        return false;
    if (!read_side(check->migration, TARGET, &copy, error))
        return false;
    if (original.refusal != NULL || copy.refusal != NULL)
        add_result(check, OBJECT_NOT_COMPARED, original.refusal != NULL ? original.refusal : copy.refusal);
    else
        report_against_source(check, &original.state, &copy.state);
    return true;
}

/* Without an index, the highest value costs a scan, which is made only of a table that was read whole anyway. */
static bool hold_against_column(const SequenceCheck *check, const TablePair *pair, GError **error)
{
    const char *name = check->target->columns->pdata[0];
    if (!pair->scans_target && !g_hash_table_contains(pair->indexed, name)) {
        g_autofree char *reason =
            g_strdup_printf("no index begins with %s, and its table was not to be read whole", name);
        add_result(check, OBJECT_NOT_COMPARED, reason);
        return true;
    }
    g_auto(SequenceReading) reading = {.sequence = check->target, .with_values = true};
    if (!read_side(check->migration, TARGET, &reading, error))
        return false;
    if (reading.refusal != NULL) {
        add_result(check, OBJECT_NOT_COMPARED, reading.refusal);
        return true;
    }
    const bool descends = sequence_descends(&reading.state);
    const DbColumn *column = table_pair_column(pair, TARGET, name);
    g_auto(SequencePosition) position = sequence_position(&reading.state, db_cell(reading.values, 0, descends ? 0 : 1),
                                                          column != NULL ? &column->type : NULL);
    report(check, &position, name, descends);
    return true;
}

/* A dump, or CREATE TABLE … LIKE, leaves a copy in another schema with the default that names the original's. */
static bool draws_on_source(const Migration *migration, const DbObject *source, const DbObject *target)
{
    if (source == NULL || source->text[OBJECT_PARENT] == NULL || !migration_has_one_engine(migration))
        return false;
    const bool schemas_are_databases = migration->catalog[TARGET]->dialect->all_relations == NULL;
    const char *schema = source->text[OBJECT_SCHEMA];
    return (schemas_are_databases || migration->request->shares_catalog) &&
           !g_str_equal(schema, target->text[OBJECT_SCHEMA]) &&
           g_strcmp0(schema, target->text[OBJECT_PARENT_SCHEMA]) == 0 &&
           g_strcmp0(source->text[OBJECT_PARENT], target->text[OBJECT_PARENT]) == 0;
}

/* `source` is NULL if only the target numbers the column. */
static bool check_column(const Migration *migration, const TablePair *pair, const DbObject *source,
                         const DbObject *target, GError **error)
{
    const char *column = target->columns->pdata[0];
    const SequenceCheck check = {.migration = migration,
                                 .table = pair->spec->id,
                                 .target = target,
                                 .label = target->text[OBJECT_NAME],
                                 .masked = table_pair_masks(pair, column)};
    if (draws_on_source(migration, source, target)) {
        g_autofree char *message = g_strdup_printf("the default of %s still names the source's sequence, in %s", column,
                                                   target->text[OBJECT_PARENT_SCHEMA]);
        add_result(&check, OBJECT_DIFFER, message);
        return true;
    }
    if (migration->catalog[TARGET]->dialect->objects->read_sequence != NULL)
        return target->text[OBJECT_DEFINITION] == NULL ? hold_against_column(&check, pair, error)
                                                       : hold_against_source(&check, source, error);
    g_autofree char *message = g_strdup_printf("the target always numbers a new row above its highest %s", column);
    if (source != NULL)
        add_result(&check, OBJECT_MATCH, message);
    return true;
}

/* SQLite numbers any INTEGER PRIMARY KEY, even one that can only take its parent's values. */
static bool is_numbered_by_chance(const Migration *migration, const TablePair *pair, const DbObject *source)
{
    g_autoptr(GPtrArray) keys = migration_objects(migration, pair, SOURCE, OBJECT_FOREIGN_KEY);
    for (guint i = 0; migration->catalog[SOURCE]->syntax == SYNTAX_SQLITE && i < keys->len; i++) {
        const DbObject *key = keys->pdata[i];
        if (key->columns->len == 1 && g_str_equal(key->columns->pdata[0], source->columns->pdata[0]))
            return true;
    }
    return false;
}

bool sequence_diff_table(const Migration *migration, const TablePair *pair, GError **error)
{
    g_autoptr(GPtrArray) sources = migration_objects(migration, pair, SOURCE, OBJECT_SEQUENCE);
    g_autoptr(GPtrArray) targets = migration_objects(migration, pair, TARGET, OBJECT_SEQUENCE);
    for (guint i = 0; i < sources->len; i++) {
        const DbObject *source = sources->pdata[i];
        const char *column = table_pair_target_column(pair, source->columns->pdata[0]);
        const DbObject *target = NULL;
        for (guint k = 0; target == NULL && k < targets->len; k++)
            if (g_strcmp0(((const DbObject *)targets->pdata[k])->columns->pdata[0], column) == 0)
                target = g_ptr_array_steal_index(targets, k);
        if (target == NULL && is_numbered_by_chance(migration, pair, source))
            continue;
        if (target == NULL || target->state > source->state) {
            g_autofree char *absence = g_strdup_printf("the source numbers %s for a new row, but the target does not",
                                                       (const char *)source->columns->pdata[0]);
            migration_add_unfound(migration, pair, source, absence);
        } else if (!check_column(migration, pair, source, target, error)) {
            return false;
        }
    }
    for (guint i = 0; i < targets->len; i++) {
        const DbObject *target = targets->pdata[i];
        if (target->state == STATE_WORKING && !check_column(migration, pair, NULL, target, error))
            return false;
    }
    return true;
}

bool sequence_diff_alone(const Migration *migration, const DbObject *source, const DbObject *target, GError **error)
{
    if (target == NULL) {
        migration_add_unfound(migration, NULL, source, "the target has no such sequence");
        return true;
    }
    g_autofree char *label = migration_label(migration, SOURCE, source);
    return hold_against_source(&(SequenceCheck){.migration = migration, .target = target, .label = label}, source,
                               error);
}
