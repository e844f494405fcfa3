/*
 * A difference is stored as a DifferenceHead and then its texts: the shard, each key's name and value, and each
 * column's name and two values. A text is a byte that says whether it is there, and if so the text and its NUL.
 */
#include "checks/model/difference_list.h"

#include "common/spool.h"

typedef struct {
    uint64_t text_bytes;
    uint32_t keys;
    uint32_t columns;
    DifferenceKind kind;
    bool in_flight;
    bool waived;
    bool has_key;
} DifferenceHead;

struct DifferenceList {
    Spool *spool; /* NULL while it is empty */
    guint count[ROW_KINDS];
};

DifferenceList *difference_list_new(void)
{
    return g_atomic_rc_box_new0(DifferenceList);
}

DifferenceList *difference_list_ref(DifferenceList *list)
{
    return g_atomic_rc_box_acquire(list);
}

static void clear_list(gpointer list)
{
    spool_free(((DifferenceList *)list)->spool);
}

void difference_list_unref(DifferenceList *list)
{
    g_atomic_rc_box_release_full(list, clear_list);
}

static void put_text(GString *texts, const char *text)
{
    g_string_append_c(texts, (char)(text != NULL));
    if (text != NULL)
        g_string_append_len(texts, text, (gssize)strlen(text) + 1);
}

static const char *take_text(const char **at)
{
    const bool present = *(*at)++;
    const char *text = present ? *at : NULL;
    *at += present ? strlen(text) + 1 : 0;
    return text;
}

static uint64_t append(DifferenceList *list, const DifferenceHead *head, const char *texts)
{
    if (list->spool == NULL)
        list->spool = spool_new();
    const uint64_t place = spool_length(list->spool);
    spool_append(list->spool, head, sizeof *head);
    spool_append(list->spool, texts, head->text_bytes);
    list->count[head->kind]++;
    return place;
}

uint64_t difference_list_add(DifferenceList *list, const Difference *difference)
{
    const guint keys = difference->key != NULL ? difference->key->len : 0;
    g_autoptr(GString) texts = g_string_new(NULL);
    put_text(texts, difference->shard);
    for (guint i = 0; i < keys; i++) {
        const Field *field = difference->key->pdata[i];
        put_text(texts, field->name);
        put_text(texts, field->value);
    }
    for (guint i = 0; i < difference->columns->len; i++) {
        const ColumnDifference *column = difference->columns->pdata[i];
        put_text(texts, column->name);
        put_text(texts, column->value[SOURCE]);
        put_text(texts, column->value[TARGET]);
    }
    const DifferenceHead head = {.text_bytes = texts->len,
                                 .keys = keys,
                                 .columns = difference->columns->len,
                                 .kind = difference->kind,
                                 .in_flight = difference->in_flight,
                                 .waived = difference->waived,
                                 .has_key = difference->key != NULL};
    return append(list, &head, texts->str);
}

static DifferenceHead head_at(const DifferenceList *list, uint64_t place)
{
    DifferenceHead head;
    spool_read(list->spool, place, &head, sizeof head);
    return head;
}

static char *texts_at(const DifferenceList *list, uint64_t place, const DifferenceHead *head)
{
    char *texts = g_malloc(head->text_bytes);
    spool_read(list->spool, place + sizeof *head, texts, head->text_bytes);
    return texts;
}

void difference_list_add_from(DifferenceList *list, const DifferenceList *other, uint64_t place)
{
    const DifferenceHead head = head_at(other, place);
    g_autofree char *texts = texts_at(other, place, &head);
    append(list, &head, texts);
}

void difference_list_seal(DifferenceList *list)
{
    if (list->spool != NULL)
        spool_seal(list->spool);
}

guint difference_list_length(const DifferenceList *list)
{
    return list->count[ROW_MISSING] + list->count[ROW_EXTRA] + list->count[ROW_CHANGED];
}

DifferenceReader difference_reader(const DifferenceList *list)
{
    return difference_reader_limited(list, G_MAXUINT);
}

DifferenceReader difference_reader_limited(const DifferenceList *list, guint limit)
{
    DifferenceReader reader = {.list = list};
    for (DifferenceKind kind = ROW_MISSING; kind < ROW_KINDS; kind++) {
        reader.left[kind] = MIN(list->count[kind], limit);
        reader.count += reader.left[kind];
    }
    return reader;
}

static Difference *unpack(const DifferenceHead *head, const char *texts)
{
    Difference *difference = difference_new(head->kind);
    difference->in_flight = head->in_flight;
    difference->waived = head->waived;
    difference->shard = g_strdup(take_text(&texts));
    difference->key = head->has_key ? fields_new() : NULL;
    for (uint32_t i = 0; i < head->keys; i++) {
        const char *name = take_text(&texts);
        fields_add(difference->key, name, take_text(&texts));
    }
    for (uint32_t i = 0; i < head->columns; i++) {
        const char *name = take_text(&texts);
        const char *source = take_text(&texts);
        difference_add_column(difference, name, source, take_text(&texts));
    }
    return difference;
}

const Difference *difference_reader_next(DifferenceReader *reader)
{
    difference_reader_clear(reader);
    while (reader->left[ROW_MISSING] + reader->left[ROW_EXTRA] + reader->left[ROW_CHANGED] > 0) {
        const uint64_t place = reader->place;
        const DifferenceHead head = head_at(reader->list, place);
        reader->place += sizeof head + head.text_bytes;
        if (reader->left[head.kind] == 0)
            continue;
        reader->left[head.kind]--;
        g_autofree char *texts = texts_at(reader->list, place, &head);
        reader->current = unpack(&head, texts);
        break;
    }
    return reader->current;
}

void difference_reader_clear(DifferenceReader *reader)
{
    g_clear_pointer(&reader->current, difference_free);
}
