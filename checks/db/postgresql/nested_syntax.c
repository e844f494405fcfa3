#include "checks/db/postgresql/nested_syntax.h"

char postgresql_array_delimiter(const DbType *element)
{
    if (element->notation == NOTATION_POSTGIS)
        return ':';
    return strcmp(element->name, "box") == 0 ? ';' : ',';
}

bool postgresql_is_vector(const DbType *type)
{
    return type->kind == TYPE_ARRAY && (strcmp(type->name, "int2vector") == 0 || strcmp(type->name, "oidvector") == 0);
}

bool postgresql_is_discrete_range(const DbType *type)
{
    static const char *const names[] = {"int4range", "int8range", "daterange", NULL};
    return type->notation == NOTATION_RANGE && g_strv_contains(names, type->name);
}

bool postgresql_syntax_needs_name(const DbType *type)
{
    return postgresql_is_vector(type) || postgresql_is_discrete_range(type) || postgresql_array_delimiter(type) != ',';
}
