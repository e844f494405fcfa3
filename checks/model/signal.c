#include "checks/model/signal.h"

#include "checks/model/result.h"
#include "common/clock.h"
#include "common/json_util.h"
#include "common/units.h"

#include <string.h>

/* What first sight adds may pass the limit on what a sync writes. */
enum { STAMP_BYTES = 512 };

const char *signal_status_name(SignalStatus status)
{
    static const char *const names[] = {"none", "running", "failed", "success", "invalid"};
    return names[status];
}

Signal signal_none(void)
{
    return (Signal){.status = SIGNAL_NONE, .rows = COUNT_UNKNOWN};
}

const char *signal_sync_id(const Signal *signal)
{
    return *signal->sync_id ? signal->sync_id : NULL;
}

static bool read_status(const char *word, Signal *signal, GError **error)
{
    for (SignalStatus status = SIGNAL_RUNNING; word && status <= SIGNAL_SUCCESS; status++) {
        if (g_ascii_strcasecmp(word, signal_status_name(status)) == 0) {
            signal->status = status;
            return true;
        }
    }
    return FAIL(error, ERROR_USAGE, "it must be success, running or failed, or JSON with such a status");
}

/* A script may write a number as a number or as text. NULL for an absent member or null. */
static char *member_text(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    if (!member || json_is_null(member))
        return NULL;
    if (json_is_real(member))
        return g_strdup_printf("%.16g", json_real_value(member));
    return json_is_string(member) ? g_strdup(json_string_value(member)) : json_dumps(member, JSON_ENCODE_ANY);
}

static bool read_object(const json_t *object, GTimeZone *zone, Signal *signal, GError **error)
{
    if (!read_status(json_string_value(json_object_get(object, "status")), signal, error))
        return false;
    g_autofree char *rows = member_text(object, "rows");
    if (rows && !g_ascii_string_to_signed(rows, 10, 0, INT64_MAX, &signal->rows, NULL))
        return FAIL(error, ERROR_USAGE, "its rows is not a count");
    g_autofree char *as_of = member_text(object, "as_of");
    if (as_of && !instant_parse(as_of, zone, &signal->as_of, NULL))
        return FAIL(error, ERROR_USAGE, "its as_of is not a time, such as 2026-12-25T00:30:00+08:00");
    signal->quiet = json_is_false(json_object_get(object, "alert"));

    /* A sync id of the scheduler's own, which has no seen_at, is replaced: every SET is a new sync. */
    const char *sync_id = json_string_value(json_object_get(object, "sync_id"));
    const char *seen_at = json_string_value(json_object_get(object, "seen_at"));
    if (sync_id && seen_at && g_uuid_string_is_valid(sync_id) && instant_parse(seen_at, zone, &signal->seen_at, NULL)) {
        g_strlcpy(signal->sync_id, sync_id, sizeof signal->sync_id);
        signal->settled = json_is_true(json_object_get(object, "settled"));
    }
    return true;
}

static bool read_signal(const char *text, size_t length, GTimeZone *zone, Signal *signal, GError **error)
{
    bool fits = length <= SIGNAL_MAX_BYTES;
    g_autofree char *trimmed = g_strstrip(g_strndup(text, fits ? length : 0));
    g_autoptr(json_t) object = *trimmed == '{' ? json_loadb(text, length, 0, NULL) : NULL;
    if (fits && *trimmed == '{' && !object)
        return FAIL(error, ERROR_USAGE, "it is not valid JSON");
    if (fits && !(object ? read_object(object, zone, signal, error)
                         : read_status(memchr(text, 0, length) ? NULL : trimmed, signal, error)))
        return false;
    return fits || FAIL(error, ERROR_USAGE, "it is longer than the limit of %d bytes", SIGNAL_MAX_BYTES);
}

Signal signal_parse(const char *text, size_t length, GTimeZone *zone)
{
    Signal signal = signal_none();
    g_autoptr(GError) error = NULL;
    if (length == 0 || read_signal(text, length, zone, &signal, &error))
        return signal;
    signal = signal_none();
    signal.status = SIGNAL_INVALID;
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    g_strlcpy(signal.sync_id, digest, sizeof signal.sync_id);
    g_strlcpy(signal.problem, error->message, sizeof signal.problem);
    return signal;
}

void signal_stamp(Signal *signal)
{
    g_autofree char *id = g_uuid_string_random();
    g_strlcpy(signal->sync_id, id, sizeof signal->sync_id);
    signal->seen_at = clock_now();
    if (!signal->as_of)
        signal->as_of = signal->seen_at;
}

static void set_time(json_t *object, const char *name, int64_t micros)
{
    g_autofree char *text = instant_text(micros);
    json_object_set_new(object, name, json_string(text));
}

char *signal_format(const Signal *signal, const char *earlier_text)
{
    bool has_room = earlier_text && strlen(earlier_text) < SIGNAL_MAX_BYTES - STAMP_BYTES;
    g_autoptr(json_t) object = has_room ? json_loads(earlier_text, 0, NULL) : NULL;
    if (!object)
        object = json_object();
    json_object_set_new(object, "status", json_string(signal_status_name(signal->status)));
    if (signal->rows != COUNT_UNKNOWN)
        json_object_set_new(object, "rows", json_integer(signal->rows));
    set_time(object, "as_of", signal->as_of);
    if (signal->quiet)
        json_object_set_new(object, "alert", json_false());
    json_object_set_new(object, "sync_id", json_string(signal->sync_id));
    set_time(object, "seen_at", signal->seen_at);
    json_object_set_new(object, "settled", json_boolean(signal->settled));
    g_autofree char *text = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15));
    return strlen(text) <= SIGNAL_MAX_BYTES ? g_steal_pointer(&text) : signal_format(signal, NULL);
}
