#include "checks/pushdown/buckets.h"

#include "checks/scan/packed.h"
#include "checks/scan/throttle.h"
#include "common/format.h"
#include "common/parallel.h"

typedef struct {
    Buckets *buckets;
    ResourceBudget *engine;
    atomic_bool failed;
} Fetch;

typedef struct {
    const Fetch *fetch;
    Answer *answer;
    const Relation *relation;
    const Sql *sql;
    int64_t rows;
} Question;

bool cell_add_to(Total *total, const Value *cell, int64_t times)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    value_append(text, cell);
    Number number = {0};
    if (cell->kind != VALUE_NULL &&
        !(number_parse(text->str, text->len, true, scratch, &number) && number_is_finite(&number)))
        return false;
    g_auto(Total) term = {0};
    total_add_number(&term, &number);
    total_add(total, &term, times);
    return true;
}

int64_t cell_count(const Value *cell)
{
    g_auto(Total) total = {0};
    return cell_add_to(&total, cell, 1) && total.places == 0 && total.overflow == NULL ? (int64_t)total.units
                                                                                       : COUNT_UNKNOWN;
}

static bool keep_row(void *context, const Value *row, GError **error)
{
    Question *question = context;
    const int64_t bucket = cell_count(&row[CELL_BUCKET]);
    if (row[CELL_BUCKET].kind == VALUE_NULL || bucket < 0 || bucket >= question->fetch->buckets->recipe->buckets ||
        cell_count(&row[CELL_ROWS]) <= 0)
        return FAIL(error, ERROR_FAILED, "the checksum query gave a bucket that cannot be");
    question->rows += cell_count(&row[CELL_ROWS]);
    for (size_t i = 0; i < question->answer->width; i++)
        packed_add(question->answer->cells, &row[i]);
    return true;
}

static bool ask(Db *db, void *context, GError **error)
{
    Question *question = context;
    question->answer->cells->len = 0;
    question->rows = 0;
    if (!pace_wait_until_quiet(db, error))
        return false;
    const DbQuery query = {.sql = question->sql,
                           .width = question->answer->width,
                           .utc_offset = question->relation->utc_offset,
                           .sink = keep_row,
                           .context = question};
    return throttle_query(question->fetch->engine, db, &query, error);
}

static void fetch_answer(void *context, size_t position)
{
    Fetch *fetch = context;
    const Recipe *recipe = fetch->buckets->recipe;
    Answer *answer = &g_array_index(fetch->buckets->answers, Answer, position);
    const Relation *relation = plan_relation(recipe->plan, answer->side, answer->relation);
    if (fetch->failed)
        return;
    g_autoptr(Sql) sql = recipe_bucket_query(recipe, answer->side, relation, &answer->width);
    Question question = {fetch, answer, relation, sql, 0};
    const int64_t started = g_get_monotonic_time();
    if (db_pool_run(relation->connection, ask, &question, &answer->error)) {
        g_info("%s: %s %s, checksums: %s in %.2f s", recipe->plan->spec->id, side_name(answer->side), relation->label,
               show_rows(question.rows).text, (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
        return;
    }
    g_prefix_error(&answer->error, "hashing %s: ", relation->label);
    fetch->failed = true;
}

Bucket *buckets_next_row(const Buckets *buckets, const Answer *answer, size_t *offset, Value *row)
{
    if (*offset == answer->cells->len)
        return NULL;
    const char *at = answer->cells->str + *offset;
    row[CELL_BUCKET] = packed_take(&at);
    for (size_t i = CELL_BUCKET + 1; i < answer->width; i++)
        row[i] = packed_take(&at);
    *offset = (size_t)(at - answer->cells->str);
    return &buckets->buckets[cell_count(&row[CELL_BUCKET])];
}

static void add_answer(const Buckets *buckets, const Answer *answer)
{
    const GArray *figures = buckets->recipe->figures;
    g_autofree Value *row = g_new0(Value, answer->width);
    size_t offset = 0;
    for (Bucket *bucket = NULL; (bucket = buckets_next_row(buckets, answer, &offset, row)) != NULL;) {
        bucket->rows[answer->side] += cell_count(&row[CELL_ROWS]);
        bool sound = row[CELL_CHECKSUM].kind != VALUE_NULL &&
                     cell_add_to(&bucket->balance, &row[CELL_CHECKSUM], answer->side == SOURCE ? 1 : -1);
        const Value *cell = &row[FIXED_CELLS];
        for (guint i = 0; i < figures->len; i++) {
            const Figure *figure = &g_array_index(figures, Figure, i);
            g_auto(Total) unused = {0};
            if (figure->side == answer->side)
                sound = (cell_add_to(&unused, cell++, 1) || figure->kind == FIGURE_PEAK) && sound;
        }
        bucket->fate = sound ? bucket->fate : BUCKET_STREAMED;
    }
}

static void answer_clear(gpointer data)
{
    bytes_free(((Answer *)data)->cells);
    g_clear_error(&((Answer *)data)->error);
}

bool buckets_fetch(Buckets *buckets, ResourceBudget *engine, const Recipe *recipe, GError **error)
{
    *buckets = (Buckets){recipe, g_new0(Bucket, recipe->buckets), g_array_new(FALSE, FALSE, sizeof(Answer)), 0};
    g_array_set_clear_func(buckets->answers, answer_clear);
    const Side target_first[] = {TARGET, SOURCE};
    for (size_t k = 0; k < SIDES; k++) {
        for (guint i = 0; i < recipe->plan->relations[target_first[k]]->len; i++) {
            const Answer answer = {.side = target_first[k], .relation = i, .cells = g_string_new(NULL)};
            g_array_append_val(buckets->answers, answer);
        }
    }
    const int64_t started = g_get_monotonic_time();
    parallel_for(buckets->answers->len, engine->limits.jobs, fetch_answer, &(Fetch){buckets, engine, false});
    buckets->elapsed = g_get_monotonic_time() - started;
    for (guint i = 0; i < buckets->answers->len; i++) {
        Answer *answer = &g_array_index(buckets->answers, Answer, i);
        if (answer->error != NULL) {
            g_propagate_error(error, g_steal_pointer(&answer->error));
            return false;
        }
    }
    for (guint i = 0; i < buckets->answers->len; i++)
        add_answer(buckets, &g_array_index(buckets->answers, Answer, i));
    for (Bucket *bucket = buckets->buckets; bucket < buckets->buckets + recipe->buckets; bucket++)
        if (bucket->rows[SOURCE] != bucket->rows[TARGET] || total_sign(&bucket->balance) != 0)
            bucket->fate = BUCKET_STREAMED;
    return true;
}

void buckets_clear(Buckets *buckets)
{
    for (uint32_t i = 0; buckets->buckets != NULL && i < buckets->recipe->buckets; i++)
        total_clear(&buckets->buckets[i].balance);
    g_clear_pointer(&buckets->buckets, g_free);
    g_clear_pointer(&buckets->answers, g_array_unref);
}

void buckets_visit_cleared(const Buckets *buckets, FigureSink take, void *context)
{
    const GArray *figures = buckets->recipe->figures;
    for (guint i = 0; i < buckets->answers->len; i++) {
        const Answer *answer = &g_array_index(buckets->answers, Answer, i);
        g_autofree Value *row = g_new0(Value, answer->width);
        size_t offset = 0;
        for (const Bucket *bucket = NULL; (bucket = buckets_next_row(buckets, answer, &offset, row)) != NULL;) {
            const Value *cell = &row[FIXED_CELLS];
            for (guint k = 0; k < figures->len && bucket->fate == BUCKET_CLEARED; k++)
                if (g_array_index(figures, Figure, k).side == answer->side)
                    take(context, answer, &g_array_index(figures, Figure, k), row, cell++);
        }
    }
}
