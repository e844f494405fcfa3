/* The `acceptances` table: each time that a person opened a gate, and in spite of what. */
#pragma once

#include "checks/model/partition.h"
#include "service/history/store.h"

typedef enum {
    ACCEPTED_UNCHECKED, /* that there was no verdict: the sync was late, had failed, or was yet to be checked */
    ACCEPTED_ERROR,     /* the error of one check */
    ACCEPTED_VERDICT,   /* the differences of one check */
} AcceptanceKind;

/* All zero for none. */
typedef struct {
    int64_t id;
    AcceptanceKind kind;
    int64_t check_id; /* the check that was accepted; 0 if there was none, or retention has deleted it */
    bool suspended;   /* a check was asked for after it, and it opens no gate until that has found nothing new */
} Acceptance;

/* It owns its strings. */
typedef struct {
    char *person;
    char *reason;
} AcceptanceNote;

const char *acceptance_kind_name(AcceptanceKind kind);
AcceptanceKind acceptance_kind_parse(const char *name);

/* Sets acceptance->id. `sync_id` may be NULL. */
MUST_CHECK bool acceptances_add(Store *store, const char *table, Partition partition, const char *sync_id,
                                const AcceptanceNote *note, Acceptance *acceptance, GError **error);

/* When the partition with that label was last accepted; 0 if never. */
MUST_CHECK bool acceptances_last_time(Store *store, const char *table, const char *partition, int64_t *time,
                                      GError **error);

MUST_CHECK bool acceptances_read_note(Store *store, int64_t id, AcceptanceNote *note, GError **error);
void acceptance_note_clear(AcceptanceNote *note);
