#include "checks/db/postgresql/nested_select.h"

#include "checks/db/postgresql/nested_syntax.h"

#define AS_JSON "to_json($)::text"
#define OWN_TEXT_IF(condition) "CASE WHEN " condition " THEN $::text ELSE " AS_JSON " END"

/*
 * Signs of an array's bounds; of a second dimension, which JSON cannot tell from an element that is a list; and of
 * JSON's null, which it cannot tell from NULL. A false sign is harmless, since both texts read as the same value.
 */
#define SIGNS_OF_LOSS "[]]=[{]|[{][{]|[(,\"][[:space:]]*null"

static bool has_list_or_json_member(const DbType *type)
{
    for (guint i = 0; type_is_nested(type) && i < type->members->len; i++) {
        const DbType *member = &((const DbColumn *)type->members->pdata[i])->type;
        if (member->kind == TYPE_ARRAY || member->kind == TYPE_JSON || has_list_or_json_member(member))
            return true;
    }
    return false;
}

/* to_json() makes GeoJSON of one, which has fewer digits and no M. */
static bool holds_postgis_geometry(const DbType *type)
{
    for (guint i = 0; type_is_nested(type) && i < type->members->len; i++)
        if (holds_postgis_geometry(&((const DbColumn *)type->members->pdata[i])->type))
            return true;
    return type->notation == NOTATION_POSTGIS;
}

const char *postgresql_nested_select(const DbType *type, bool portable)
{
    if (holds_postgis_geometry(type))
        return "$::text";
    if (has_list_or_json_member(type))
        return OWN_TEXT_IF("$::text COLLATE \"C\" ~ '" SIGNS_OF_LOSS "'");
    if (type->kind != TYPE_ARRAY || postgresql_is_vector(type))
        return AS_JSON;
    return portable ? OWN_TEXT_IF("substr($::text, 1, 1) = '['")
                    : OWN_TEXT_IF("strpos(replace(array_dims($), '[1:', ''), '[') > 0");
}
