/* Reads the type names of Trino, array(row(a integer)), and of Hive and Spark, array<struct<a:int>>. */
#pragma once

#include "checks/db/type.h"
#include "common/error.h"

enum { MAX_TYPE_DEPTH = 32 };

typedef struct {
    const char *name; /* without bounds: "timestamp with time zone" */
    TypeKind kind;
    int32_t size; /* bits of an integer; places of a time that states none */
} NamedType;

/* `known` ends with a NULL name; any other type is TYPE_OTHER. Fails only past MAX_TYPE_DEPTH. */
DbColumn *cluster_column_new(const char *name, const char *type_name, const NamedType *known, GError **error);

static inline const DbColumn *type_member(const DbType *type, guint index)
{
    return g_ptr_array_index(type->members, index);
}
