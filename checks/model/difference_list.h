/* Differences in a spool, so that a list of any length and width takes the memory of one of them. */
#pragma once

#include "checks/model/difference.h"

typedef struct DifferenceList DifferenceList;

DifferenceList *difference_list_new(void);
DifferenceList *difference_list_ref(DifferenceList *list);
void difference_list_unref(DifferenceList *list);

/* Copies it. Returns its place, for difference_list_add_from(). */
uint64_t difference_list_add(DifferenceList *list, const Difference *difference);
void difference_list_add_from(DifferenceList *list, const DifferenceList *other, uint64_t place);

/* As spool_seal(): nothing more can be added. */
void difference_list_seal(DifferenceList *list);

guint difference_list_length(const DifferenceList *list);

/* Reads a list in order. */
typedef struct {
    const DifferenceList *list;
    guint count; /* how many it gives in all */
    guint left[ROW_KINDS];
    uint64_t place;
    Difference *current;
} DifferenceReader;

DifferenceReader difference_reader(const DifferenceList *list);

/* Gives only the first `limit` of each kind. */
DifferenceReader difference_reader_limited(const DifferenceList *list, guint limit);

/* NULL at the end. It lives until the next call. */
const Difference *difference_reader_next(DifferenceReader *reader);

void difference_reader_clear(DifferenceReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DifferenceReader, difference_reader_clear)
