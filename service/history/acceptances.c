#include "service/history/acceptances.h"

#include "common/clock.h"
#include "service/history/partition_key.h"

const char *acceptance_kind_name(AcceptanceKind kind)
{
    static const char *const names[] = {
        [ACCEPTED_UNCHECKED] = "unchecked",
        [ACCEPTED_ERROR] = "error",
        [ACCEPTED_VERDICT] = "verdict",
    };
    return names[kind];
}

AcceptanceKind acceptance_kind_parse(const char *name)
{
    AcceptanceKind kind = ACCEPTED_VERDICT;
    while (kind > ACCEPTED_UNCHECKED && g_strcmp0(name, acceptance_kind_name(kind)) != 0)
        kind--;
    return kind;
}

bool acceptances_add(Store *store, const char *table, Partition partition, const char *sync_id,
                     const AcceptanceNote *note, Acceptance *acceptance, GError **error)
{
    const PartitionKey key = partition_key(partition);
    g_autoptr(Rows) rows = store_query(
        store,
        "INSERT INTO acceptances (table_id, partition_id, day, sync_id, check_id, accepted, accepted_at, accepted_by,"
        " reason) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        ARGS(arg_text(table), arg_text(key.id), arg_text(key.day), arg_text(sync_id),
             arg_count(acceptance->check_id ? acceptance->check_id : -1),
             arg_text(acceptance_kind_name(acceptance->kind)), arg_time(clock_now()), arg_text(note->person),
             arg_text(note->reason)),
        error);
    if (!rows)
        return false;
    acceptance->id = rows_int(rows, 0, 0);
    return true;
}

bool acceptances_last_time(Store *store, const char *table, const char *partition, int64_t *time, GError **error)
{
    g_autoptr(Rows) rows = store_query(
        store, "SELECT accepted_at FROM acceptances WHERE table_id = ? AND partition_id = ? ORDER BY id DESC LIMIT 1",
        ARGS(arg_text(table), arg_text(partition)), error);
    *time = rows && rows->count > 0 ? rows_time(rows, 0, 0) : 0;
    return rows != NULL;
}

bool acceptances_read_note(Store *store, int64_t id, AcceptanceNote *note, GError **error)
{
    g_autoptr(Rows) rows =
        store_query(store, "SELECT accepted_by, reason FROM acceptances WHERE id = ?", ARGS(arg_int(id)), error);
    if (!rows)
        return false;
    if (rows->count == 0)
        return FAIL(error, ERROR_FAILED, "the history has lost an acceptance that was in force");
    *note = (AcceptanceNote){.person = g_strdup(rows_text(rows, 0, 0)), .reason = g_strdup(rows_text(rows, 0, 1))};
    return true;
}

void acceptance_note_clear(AcceptanceNote *note)
{
    g_clear_pointer(&note->person, g_free);
    g_clear_pointer(&note->reason, g_free);
}
