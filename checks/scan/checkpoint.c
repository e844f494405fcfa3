/*
 * Each table and partition has one folder under resume_dir, which holds the work of at most one check. A file's name
 * starts with that check's fingerprint: a hash of everything that decides which rows it reads and what it makes of
 * them. A check therefore cannot open another's file, and it deletes any that it finds.
 */
#include "checks/scan/checkpoint.h"

#include "checks/plan/column_mapping.h"
#include "checks/values/revision.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_AGE_SECONDS = 12 * SECONDS_PER_HOUR, FILE_BUFFER = 256 << 10, NAME_DIGITS = 32 };
#define FOLDER_PREFIX "slices-"

struct Checkpoint {
    char *folder;
    char *fingerprint;
};

static char *hash_for_name(const GString *bytes)
{
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);
    digest[NAME_DIGITS] = '\0';
    return digest;
}

/* With its length, so that two lists of texts never run together alike. `text` may be NULL. */
static void add_text(GString *out, const char *text)
{
    if (text == NULL)
        g_string_append(out, "- ");
    else
        g_string_append_printf(out, "%zu:%s ", strlen(text), text);
}

static void add_table_and_partition(GString *out, const CheckRequest *request)
{
    char label[PARTITION_LABEL_SIZE];
    add_text(out, db_pool_spec(request->table->target)->url); /* two configs may share a state_dir, and an id */
    add_text(out, request->table->id);
    add_text(out, request->partition != NULL ? partition_label(*request->partition, label) : NULL);
}

static void add_columns(GString *out, const GPtrArray *columns)
{
    g_string_append_printf(out, "%u columns ", columns->len);
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = columns->pdata[i];
        add_text(out, column->name);
        add_text(out, column->type.name);
        add_text(out, column->type.charset);
        add_text(out, column->nullable ? "NULL" : "NOT NULL");
        if (column->type.members != NULL)
            add_columns(out, column->type.members);
    }
}

static void add_relation(GString *out, const Pass *pass, Side side, const Relation *relation)
{
    g_autofree char *list = plan_select_list(relation, pass_width(pass, side));
    g_autoptr(Sql) filter = sql_new_literal(relation->dialect);
    relation_append_filter(relation, filter);
    add_text(out, side_name(side));
    add_text(out, db_pool_spec(relation->pool)->url);
    add_text(out, g_time_zone_get_identifier(relation->zone));
    g_string_append_printf(out, "offset %" PRId32 " ", relation->utc_offset);
    add_text(out, list);
    g_string_append(out, relation->with);
    add_text(out, relation->from);
    add_text(out, filter->text->str);
    add_text(out, relation->sample);
    add_columns(out, relation->table->columns);
}

/* What turns a row into its key, its digest and its share of the sums. */
static void add_encoding(GString *out, const Pass *pass)
{
    const Plan *plan = pass->plan;
    g_string_append_printf(out, "digest %zu updated %zd event %zd quantiles %d ", pass->digest_width, plan->updated,
                           plan->event_time, accumulator_wants_quantiles(plan));
    if (pass->checksums != NULL)
        g_string_append_printf(out, "checksums %d %d %" PRIu32 " ", (int)pass->checksums->side,
                               (int)pass->checksums->hash, pass->checksums->buckets);
    g_string_append_printf(out, "nulls %d ", plan->request.counts_nulls);
    for (Side side = SOURCE; side < SIDES; side++)
        add_text(out, pass->observers[side] != NULL ? pass->observers[side]->fingerprint : NULL);
    for (Role role = 0; role < ROLES; role++)
        g_string_append_printf(out, "role %zu ", plan->role_end[role]);
    for (guint i = 0; i < plan->sums->len; i++)
        g_string_append_printf(out, "sum %zu ", g_array_index(plan->sums, size_t, i));
    for (guint i = 0; i < plan->groups->len; i++)
        g_string_append_printf(out, "group %zu ", g_array_index(plan->groups, size_t, i));
    for (guint i = 0; i < plan->columns->len; i++) {
        const PlanColumn *column = plan_column(plan, i);
        const CompareOptions *options = &column->comparison.options;
        g_string_append_printf(out, "compare %d %d %" PRId32 " %" PRId32 " %d ", (int)column->comparison.kind,
                               options->strict, options->scale, options->digits, (int)options->rounding);
        add_text(out, column->mapping->rule.min);
        add_text(out, column->mapping->rule.max);
    }
}

static char *fingerprint_of(const Pass *pass)
{
    const Plan *plan = pass->plan;
    const CheckRequest *request = &plan->request;
    g_autoptr(GString) text = g_string_new(NULL);
    add_text(text, ODSRECON_VERSION);
    g_string_append_printf(text, "revision %d ", CANONICAL_REVISION);
    add_text(text, request->resume_token);
    add_table_and_partition(text, request);
    add_text(text, level_name(request->level));
    g_string_append_printf(text, "as_of %" PRId64 " sample %u %u %u ", request->as_of, plan->sample.divisor,
                           plan->sample.first, plan->sample.width);
    add_encoding(text, pass);
    for (Side side = SOURCE; side < SIDES; side++)
        for (guint i = 0; i < plan->relations[side]->len; i++)
            add_relation(text, pass, side, plan_relation(plan, side, i));
    return hash_for_name(text);
}

/* NULL if the request keeps no slices. */
static char *folder_for(const CheckRequest *request)
{
    if (request->resume_dir == NULL || request->resume_token == NULL || request->schema_only)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    add_table_and_partition(text, request);
    g_autofree char *hash = hash_for_name(text);
    return g_strdup_printf("%s/" FOLDER_PREFIX "%s", request->resume_dir, hash);
}

static bool is_fresh(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && ABS(g_get_real_time() / G_USEC_PER_SEC - status.st_mtime) < MAX_AGE_SECONDS;
}

/* Deletes the folder's files, but for those of the check `spared` (or NULL); then the folder, if that left it empty. */
static void clean_folder(const char *path, const char *spared)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (folder == NULL)
        return;
    for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (spared == NULL || !g_str_has_prefix(name, spared))
            unlink(file);
    }
    rmdir(path);
}

/* They were left by killed checks whose partitions were never checked again. */
static void remove_expired_folders(const char *resume_dir)
{
    g_autoptr(GDir) folder = g_dir_open(resume_dir, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(resume_dir, name, NULL);
        if (g_str_has_prefix(name, FOLDER_PREFIX) && !is_fresh(path))
            clean_folder(path, NULL);
    }
}

static bool is_in_primary_key(const Plan *plan, const ColumnMapping *mapping)
{
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; i < plan->relations[side]->len && mapping->stored[side] != NULL; i++) {
            const GPtrArray *indexes = plan_relation(plan, side, i)->table->indexes;
            for (guint k = 0; k < indexes->len; k++) {
                const DbIndex *index = indexes->pdata[k];
                if (index->primary &&
                    g_ptr_array_find_with_equal_func(index->columns, mapping->stored[side]->name, g_str_equal, NULL))
                    return true;
            }
        }
    }
    return false;
}

/* A slice holds keys, groups, totals and highest values as they are, and is cut by a key or a primary key. */
static bool would_keep_masked_values(const Plan *plan)
{
    for (size_t i = 0; i < plan->columns->len; i++)
        if (plan_column(plan, i)->masked && (i < plan->role_end[ROLE_KEY] || accumulator_keeps_values(plan, i)))
            return true;
    for (guint i = 0; i < plan->mappings->len; i++) {
        const ColumnMapping *mapping = plan->mappings->pdata[i];
        if (plan_masks(plan, mapping) && is_in_primary_key(plan, mapping))
            return true;
    }
    return false;
}

Checkpoint *checkpoint_open(const Pass *pass)
{
    char *folder = folder_for(&pass->plan->request);
    if (folder == NULL)
        return NULL;
    if (would_keep_masked_values(pass->plan)) {
        clean_folder(folder, NULL);
        g_free(folder);
        return NULL;
    }
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    *checkpoint = (Checkpoint){.folder = folder, .fingerprint = fingerprint_of(pass)};
    clean_folder(checkpoint->folder, checkpoint->fingerprint);
    return checkpoint;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    if (checkpoint == NULL)
        return;
    g_free(checkpoint->folder);
    g_free(checkpoint->fingerprint);
    g_free(checkpoint);
}

void checkpoint_discard(const CheckRequest *request)
{
    g_autofree char *folder = folder_for(request);
    if (folder == NULL)
        return;
    clean_folder(folder, NULL);
    remove_expired_folders(request->resume_dir);
}

static char *path_for(const Checkpoint *checkpoint, const GString *name)
{
    g_autofree char *hash = hash_for_name(name);
    return g_strdup_printf("%s/%s-%s", checkpoint->folder, checkpoint->fingerprint, hash);
}

void checkpoint_save_cuts(const Checkpoint *checkpoint, const GString *name, const GString *cuts)
{
    if (checkpoint == NULL || g_mkdir_with_parents(checkpoint->folder, 0700) != 0)
        return;
    g_autofree char *path = path_for(checkpoint, name);
    g_autoptr(GString) contents = g_string_new_len(cuts->str, (gssize)cuts->len);
    const uint64_t hash = XXH3_64bits(cuts->str, cuts->len);
    bytes_add(contents, &hash, sizeof hash);
    g_file_set_contents_full(path, contents->str, (gssize)contents->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

bool checkpoint_load_cuts(const Checkpoint *checkpoint, const GString *name, GString *cuts)
{
    if (checkpoint == NULL)
        return false;
    g_autofree char *path = path_for(checkpoint, name);
    g_autofree char *contents = NULL;
    gsize length = 0;
    if (!is_fresh(path))
        return false;
    if (!g_file_get_contents(path, &contents, &length, NULL) || length < sizeof(uint64_t))
        return false;
    length -= sizeof(uint64_t);
    const uint64_t hash = XXH3_64bits(contents, length);
    if (memcmp(contents + length, &hash, sizeof hash) != 0)
        return false;
    bytes_add(cuts, contents, length);
    return true;
}

/* `draft` is a template for g_mkstemp(). There is no fsync: a file that a crash cut short fails its hashes. */
static bool write_draft(char *draft, const ScanOutput *output)
{
    const int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    FILE *file = fdopen(descriptor, "w");
    if (file == NULL) {
        close(descriptor);
        return false;
    }
    g_autofree char *buffer = g_malloc(FILE_BUFFER);
    setvbuf(file, buffer, _IOFBF, FILE_BUFFER);
    const bool written = scan_output_save(output, file);
    const bool closed = fclose(file) == 0;
    return written && closed;
}

void checkpoint_save_slice(const Checkpoint *checkpoint, const GString *name, const ScanOutput *output)
{
    if (checkpoint == NULL)
        return;
    g_autofree char *path = path_for(checkpoint, name);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    bool saved = g_mkdir_with_parents(checkpoint->folder, 0700) == 0;
    if (saved)
        saved = write_draft(draft, output);
    if (saved)
        saved = rename(draft, path) == 0;
    if (!saved) {
        g_info("cannot keep a finished slice in %s: %s", checkpoint->folder, g_strerror(errno));
        unlink(draft);
    }
}

bool checkpoint_load_slice(const Checkpoint *checkpoint, const GString *name, ScanOutput *output)
{
    g_autofree char *path = checkpoint != NULL ? path_for(checkpoint, name) : NULL;
    FILE *file = path != NULL && is_fresh(path) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return false;
    g_auto(ScanOutput) loaded = scan_output_empty(output->entries->spill);
    const bool whole = scan_output_load(&loaded, file);
    fclose(file);
    if (whole)
        scan_output_absorb(output, &loaded);
    return whole;
}
