#include "checks/scan/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FRESH_SECONDS = 12 * SECONDS_PER_HOUR, FILE_BUFFER = 256 << 10 };
#define FOLDER_PREFIX "slices-"

struct Checkpoint {
    char *folder;
};

static void describe_relation(GString *text, const Pass *pass, Side side, const Relation *relation)
{
    g_autofree char *list = plan_select_list(relation, pass_width(pass, side));
    g_autoptr(Sql) filter = sql_new_literal(relation->dialect);
    relation_append_filter(relation, filter);
    g_string_append_printf(text, "%s\n%s\n%s\n%s\n%s\n%s\n", db_pool_spec(relation->connection)->url,
                           g_time_zone_get_identifier(relation->zone), list, relation->from, filter->text->str,
                           relation->sample != NULL ? relation->sample : "");
    for (guint i = 0; i < relation->table->columns->len; i++) {
        const DbColumn *column = relation->table->columns->pdata[i];
        g_string_append_printf(text, "%s %s %s\n", column->name, column->type.name,
                               column->type.charset != NULL ? column->type.charset : "");
    }
}

Checkpoint *checkpoint_open(const Pass *pass)
{
    const Plan *plan = pass->plan;
    if (plan->request.resume_dir == NULL || plan->request.resume_token == NULL)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, ODSRECON_VERSION "\n%s\n%s\n%zu %u\n", plan->request.resume_token, plan->spec->id,
                    pass->digest_width, plan->sample.first);
    for (Side side = SOURCE; side < SIDES; side++)
        for (guint i = 0; i < plan->relations[side]->len; i++)
            describe_relation(text, pass, side, plan_relation(plan, side, i));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    checkpoint->folder = g_strdup_printf("%s/" FOLDER_PREFIX "%.32s", plan->request.resume_dir, digest);
    return checkpoint;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    if (checkpoint != NULL)
        g_free(checkpoint->folder);
    g_free(checkpoint);
}

static bool is_fresh(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && ABS(g_get_real_time() / G_USEC_PER_SEC - status.st_mtime) < FRESH_SECONDS;
}

static void remove_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        unlink(file);
    }
    rmdir(path);
}

/* What checks left that were never run again. */
static void remove_stale_neighbours(const Checkpoint *checkpoint)
{
    g_autofree char *parent = g_path_get_dirname(checkpoint->folder);
    g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (g_str_has_prefix(name, FOLDER_PREFIX) && !is_fresh(path))
            remove_folder(path);
    }
}

void checkpoint_remove(const Checkpoint *checkpoint)
{
    if (checkpoint == NULL)
        return;
    remove_folder(checkpoint->folder);
    remove_stale_neighbours(checkpoint);
}

static char *path_for(const Checkpoint *checkpoint, const GString *name)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)name->str, name->len);
    return g_strdup_printf("%s/%.32s", checkpoint->folder, digest);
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
    g_autofree char *path = checkpoint != NULL ? path_for(checkpoint, name) : NULL;
    g_autofree char *contents = NULL;
    gsize length = 0;
    if (path == NULL || !is_fresh(path) || !g_file_get_contents(path, &contents, &length, NULL) ||
        length < sizeof(uint64_t))
        return false;
    length -= sizeof(uint64_t);
    const uint64_t hash = XXH3_64bits(contents, length);
    if (memcmp(contents + length, &hash, sizeof hash) != 0)
        return false;
    bytes_add(cuts, contents, length);
    return true;
}

/* There is no fsync: a file that a crash cut short fails its hashes. */
void checkpoint_save_slice(const Checkpoint *checkpoint, const GString *name, const Harvest *harvest)
{
    if (checkpoint == NULL)
        return;
    g_autofree char *path = path_for(checkpoint, name);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    g_autofree char *buffer = g_malloc(FILE_BUFFER);
    const int descriptor =
        g_mkdir_with_parents(checkpoint->folder, 0700) == 0 ? g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600) : -1;
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    const bool written = file != NULL && setvbuf(file, buffer, _IOFBF, FILE_BUFFER) == 0 && harvest_save(harvest, file);
    if ((file != NULL && fclose(file) != 0) || !written || rename(draft, path) != 0) {
        g_info("cannot keep a finished slice in %s: %s", checkpoint->folder, g_strerror(errno));
        unlink(draft);
    }
}

bool checkpoint_load_slice(const Checkpoint *checkpoint, const GString *name, Harvest *harvest)
{
    g_autofree char *path = checkpoint != NULL ? path_for(checkpoint, name) : NULL;
    FILE *file = path != NULL && is_fresh(path) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return false;
    g_auto(Harvest) loaded = harvest_empty(harvest->entries->spill);
    const bool whole = harvest_load(&loaded, file);
    fclose(file);
    if (whole)
        harvest_absorb(harvest, &loaded);
    return whole;
}
