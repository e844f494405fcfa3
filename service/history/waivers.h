/* The `waivers` table. Each list is an array of Waiver, by table and then oldest first; NULL on failure. */
#pragma once

#include "checks/model/waiver.h"
#include "service/history/record_reader.h"

/* Sets waiver->id. It takes the place of any other of the same subject. In a transaction. */
MUST_CHECK bool waivers_add(Store *store, Waiver *waiver, GError **error);

/* Ends it at `now`. */
MUST_CHECK bool waivers_withdraw(Store *store, int64_t id, const char *person, int64_t now, GError **error);

/* `table` is NULL for all. One that was made under a clock that ran ahead is not in force. */
GPtrArray *waivers_in_force(Store *store, const char *table, int64_t now, GError **error);

/* Whether one that was read is. */
bool waiver_is_in_force(const Waiver *waiver, int64_t now);

/* As waivers_in_force(), as a statement to send with others. waivers_read() takes its rows. */
void waivers_ask_in_force(GArray *statements, const char *table, int64_t now);
GPtrArray *waivers_read(const Rows *rows);

/* Those that were in force at some time from `from` up to `until`, without their keys. */
GPtrArray *waivers_between(Store *store, int64_t from, int64_t until, GError **error);

/* Up to `limit` of a table's that end after that time, the last to end first. */
GPtrArray *waivers_of_table(Store *store, const char *table, int64_t ending_after, int64_t limit, bool with_keys,
                            GError **error);

/* A statement for waivers_read(): those in force that end by `until`, and whose end has not been announced. */
void waivers_ask_unannounced(GArray *statements, int64_t now, int64_t until);

/* `*claimed` is false if its end has been announced already, or it has ended. In a transaction. */
MUST_CHECK bool waivers_claim_announcement(Store *store, int64_t id, int64_t now, bool *claimed, GError **error);

/* Takes a check's id, and gives rows for waiver_from_row(): the waivers that excused something in it. */
extern const char waivers_of_check_sql[];
Waiver *waiver_from_row(RecordReader *reader);

/* Forgets the keys of those that ended before that time. */
MUST_CHECK bool waivers_prune_keys(Store *store, int64_t before, GError **error);

/* Deletes those that ended before that time, unless a check that is still kept rests on them. */
MUST_CHECK bool waivers_prune(Store *store, int64_t before, GError **error);
