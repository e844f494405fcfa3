/* A spool is a list of chunks, each in memory or in the shared file, and then a buffer that is still being filled. */
#include "common/spool.h"

#include "common/log.h"
#include "common/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum { CHUNK_BYTES = 16 << 10, BUDGET_DIVISOR = 16, DEFAULT_ALLOWANCE = 8 << 20, EXIT_UNREADABLE = 2 };

/* Of CHUNK_BYTES, except the last of a sealed spool. */
typedef struct {
    guint8 *data; /* NULL if it is in the file */
    uint64_t offset;
} SpoolChunk;

struct Spool {
    GArray *chunks;
    GByteArray *buffer; /* NULL once it is sealed */
    uint64_t length;
};

static struct {
    const char *folder;
    uint64_t allowance;
    _Atomic uint64_t in_memory;
    _Atomic uint64_t file_size;
    atomic_bool warned;
    GMutex opening;
    int file;
} shared = {.allowance = DEFAULT_ALLOWANCE, .file = -1};

void spool_configure(const char *folder, uint64_t memory)
{
    shared.folder = g_intern_string(folder);
    shared.allowance = memory / BUDGET_DIVISOR;
}

static const char *shared_folder(void)
{
    return shared.folder != NULL ? shared.folder : g_get_tmp_dir();
}

/* -1, with errno, if it cannot be opened. */
static int shared_file(void)
{
    g_mutex_lock(&shared.opening);
    if (shared.file < 0)
        shared.file = temp_file_open(shared_folder());
    const int file = shared.file;
    g_mutex_unlock(&shared.opening);
    return file;
}

Spool *spool_new(void)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){.chunks = g_array_new(FALSE, FALSE, sizeof(SpoolChunk)), .buffer = g_byte_array_new()};
    return spool;
}

/* A file system that cannot do this gets the room back when the process ends. */
static void release_disk(uint64_t start, uint64_t end)
{
    const int saved = errno; /* main() reads the one that standard output left */
    if (start < end)
        fallocate(shared_file(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start, (off_t)(end - start));
    errno = saved;
}

void spool_free(Spool *spool)
{
    if (spool == NULL)
        return;
    uint64_t start = 0; /* of neighbours in the file, which are released together */
    uint64_t end = 0;
    for (guint i = 0; i < spool->chunks->len; i++) {
        const SpoolChunk *chunk = &g_array_index(spool->chunks, SpoolChunk, i);
        const uint64_t length = MIN(CHUNK_BYTES, spool->length - (uint64_t)i * CHUNK_BYTES);
        if (chunk->data != NULL) {
            shared.in_memory -= length;
            g_free(chunk->data);
            continue;
        }
        if (chunk->offset != end) {
            release_disk(start, end);
            start = chunk->offset;
        }
        end = chunk->offset + length;
    }
    release_disk(start, end);
    g_array_unref(spool->chunks);
    g_clear_pointer(&spool->buffer, g_byte_array_unref);
    g_free(spool);
}

static bool write_to_file(const GByteArray *bytes, uint64_t *offset)
{
    const int file = shared_file();
    *offset = atomic_fetch_add(&shared.file_size, bytes->len);
    if (file >= 0 && temp_file_write(file, *offset, bytes->data, bytes->len))
        return true;
    const char *reason = g_strerror(errno);
    if (!atomic_exchange(&shared.warned, true))
        g_warning("cannot keep results in %s: %s; they stay in memory, past its limit: make room there, or change "
                  "`spill_dir`",
                  shared_folder(), reason);
    return false;
}

static void store_buffer(Spool *spool)
{
    GByteArray *buffer = spool->buffer;
    SpoolChunk chunk = {0};
    const bool fits = atomic_fetch_add(&shared.in_memory, buffer->len) + buffer->len <= shared.allowance;
    const bool on_disk = fits ? false : write_to_file(buffer, &chunk.offset);
    if (on_disk)
        shared.in_memory -= buffer->len;
    else
        chunk.data = g_memdup2(buffer->data, buffer->len);
    g_array_append_val(spool->chunks, chunk);
    g_byte_array_set_size(buffer, 0);
}

void spool_append(Spool *spool, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        const guint part = (guint)MIN(length - done, CHUNK_BYTES - spool->buffer->len);
        g_byte_array_append(spool->buffer, (const guint8 *)data + done, part);
        done += part;
        if (spool->buffer->len == CHUNK_BYTES)
            store_buffer(spool);
    }
    spool->length += length;
}

void spool_seal(Spool *spool)
{
    if (spool->buffer != NULL && spool->buffer->len > 0)
        store_buffer(spool);
    g_clear_pointer(&spool->buffer, g_byte_array_unref);
}

uint64_t spool_length(const Spool *spool)
{
    return spool->length;
}

static void read_from_file(uint64_t offset, void *data, size_t length)
{
    if (temp_file_read(shared_file(), offset, data, length))
        return;
    const char *reason = g_strerror(errno);
    log_error(g_strdup_printf("cannot read results back from %s: %s; check that disk, or change `spill_dir`",
                              shared_folder(), reason));
    _exit(EXIT_UNREADABLE);
}

void spool_read(const Spool *spool, uint64_t offset, void *data, size_t length)
{
    g_assert(offset + length <= spool->length);
    for (size_t done = 0; done < length;) {
        const uint64_t position = (offset + done) / CHUNK_BYTES;
        const size_t within = (offset + done) % CHUNK_BYTES;
        const size_t part = MIN(length - done, CHUNK_BYTES - within);
        const SpoolChunk chunk = position < spool->chunks->len ? g_array_index(spool->chunks, SpoolChunk, position)
                                                               : (SpoolChunk){.data = spool->buffer->data};
        if (chunk.data != NULL)
            memcpy((char *)data + done, chunk.data + within, part);
        else
            read_from_file(chunk.offset + within, (char *)data + done, part);
        done += part;
    }
}
