#include "checks/model/object_result.h"

static void object_result_free(ObjectResult *object)
{
    g_free(object->table);
    g_free(object->name);
    g_free(object->message);
    g_free(object->fix);
    g_free(object);
}

GPtrArray *object_results_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)object_result_free);
}

static char *valid_copy(const char *text)
{
    return text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

ObjectResult *object_results_add(GPtrArray *objects, ObjectKind kind, const char *table, const char *name,
                                 ObjectStatus status, const char *message)
{
    ObjectResult *object = g_new(ObjectResult, 1);
    *object = (ObjectResult){.kind = kind,
                             .table = valid_copy(table),
                             .name = valid_copy(name),
                             .status = status,
                             .message = valid_copy(message)};
    g_ptr_array_add(objects, object);
    return object;
}

guint object_results_count(const GPtrArray *objects, ObjectStatus status)
{
    guint count = 0;
    for (guint i = 0; i < objects->len; i++)
        count += ((const ObjectResult *)objects->pdata[i])->status == status;
    return count;
}

const char *object_kind_name(ObjectKind kind)
{
    static const char *const names[OBJECT_KINDS] = {
        [OBJECT_SEQUENCE] = "sequence", [OBJECT_PRIMARY_KEY] = "primary_key",
        [OBJECT_UNIQUE] = "unique",     [OBJECT_FOREIGN_KEY] = "foreign_key",
        [OBJECT_CHECK] = "check",       [OBJECT_VIEW] = "view",
        [OBJECT_TRIGGER] = "trigger",   [OBJECT_ROUTINE] = "routine"};
    return names[kind];
}

const char *object_status_name(ObjectStatus status)
{
    static const char *const names[OBJECT_STATUSES] = {[OBJECT_MATCH] = "match",
                                                       [OBJECT_MISSING] = "missing",
                                                       [OBJECT_DIFFER] = "differ",
                                                       [OBJECT_NOT_COMPARED] = "not_compared"};
    return names[status];
}
