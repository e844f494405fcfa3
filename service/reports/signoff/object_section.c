#include "service/reports/signoff/object_section.h"

/* The rest of a list is folded, so that the tables stay within reach. */
enum { UNFOLDED_OBJECTS = 30 };

static const char *noun_of(ObjectKind kind)
{
    static const char *const nouns[OBJECT_KINDS] = {
        [OBJECT_SEQUENCE] = "sequence", [OBJECT_PRIMARY_KEY] = "primary key",
        [OBJECT_UNIQUE] = "unique key", [OBJECT_FOREIGN_KEY] = "foreign key",
        [OBJECT_CHECK] = "check",       [OBJECT_VIEW] = "view",
        [OBJECT_TRIGGER] = "trigger",   [OBJECT_ROUTINE] = "routine"};
    return nouns[kind];
}

guint report_count_faulty_objects(const GPtrArray *objects)
{
    return objects ? object_results_count(objects, OBJECT_MISSING) + object_results_count(objects, OBJECT_DIFFER) : 0;
}

static json_t *object_values(const ObjectResult *object)
{
    g_autofree char *fix = object->fix ? g_utf8_make_valid(object->fix, -1) : NULL;
    return json_pack("{sb ss ss? ss? ss? ss?}", object_status_name(object->status), true, "kind", noun_of(object->kind),
                     "table", object->table, "name", object->name, "message", object->message, "fix", fix);
}

/* Those whose status is from `first` to `last`, in the order of the results. */
static json_t *list_values(const GPtrArray *objects, ObjectStatus first, ObjectStatus last, size_t unfolded)
{
    json_t *shown = json_array();
    json_t *folded = json_array();
    for (guint i = 0; i < objects->len; i++) {
        const ObjectResult *object = objects->pdata[i];
        if (object->status >= first && object->status <= last)
            json_array_append_new(json_array_size(shown) < unfolded ? shown : folded, object_values(object));
    }
    return json_pack("{so sI so}", "shown", shown, "more", (json_int_t)json_array_size(folded), "folded", folded);
}

static json_t *kinds_values(const GPtrArray *objects)
{
    json_int_t counts[OBJECT_KINDS][OBJECT_STATUSES] = {0};
    for (guint i = 0; i < objects->len; i++) {
        const ObjectResult *object = objects->pdata[i];
        counts[object->kind][object->status]++;
    }
    json_t *kinds = json_array();
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++) {
        json_t *row = json_pack("{ss}", "kind", noun_of(kind));
        for (ObjectStatus status = 0; status < OBJECT_STATUSES; status++)
            json_object_set_new(row, object_status_name(status), json_integer(counts[kind][status]));
        json_array_append_new(kinds, row);
    }
    return kinds;
}

json_t *report_objects_values(const GPtrArray *objects)
{
    const json_int_t unknown = object_results_count(objects, OBJECT_NOT_COMPARED);
    const json_int_t compared = objects->len - unknown;
    return json_pack("{sI sI so s[oo] so}", "compared", compared, "not_compared", unknown, "kinds",
                     kinds_values(objects), "problems",
                     list_values(objects, OBJECT_MISSING, OBJECT_DIFFER, UNFOLDED_OBJECTS),
                     list_values(objects, OBJECT_NOT_COMPARED, OBJECT_NOT_COMPARED, UNFOLDED_OBJECTS), "matches",
                     list_values(objects, OBJECT_MATCH, OBJECT_MATCH, 0));
}
