/* Any text, as PostgreSQL's own for a nested type, or as a SET. One byte picks the type; the rest is the text. */
#include "checks/db/postgresql/nested_input.h"
#include "checks/values/json.h"
#include "checks/values/nested_text.h"
#include "checks/values/set.h"
#include "tests/fuzz/fuzz.h"

/* Each two bits of `choice` pick one level of the type. */
static DbColumn *column_new(const char *name, unsigned choice)
{
    static const TypeKind scalars[] = {TYPE_TEXT, TYPE_DECIMAL, TYPE_INSTANT, TYPE_JSON, TYPE_BINARY, TYPE_BOOLEAN};
    static const TypeKind containers[] = {TYPE_ARRAY, TYPE_STRUCT, TYPE_MAP};
    if (choice % 4 == 0)
        return db_column_new(name, scalars[choice / 4 % G_N_ELEMENTS(scalars)], "fuzzed");
    const TypeKind kind = containers[choice % 4 - 1];
    DbColumn *column = db_column_new(name, kind, "fuzzed");
    column->type.members = db_columns_new();
    g_ptr_array_add(column->type.members, column_new("a", kind == TYPE_MAP ? 0 : choice / 4));
    if (kind != TYPE_ARRAY)
        g_ptr_array_add(column->type.members, column_new("b", 0));
    return column;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(DbColumn) column = column_new("fuzzed", data[0]);
    const Value text = value_text((const char *)data + 1, size - 1);
    const bool is_set = !type_is_nested(&column->type);
    g_autoptr(GString) json = g_string_new(NULL);
    if (is_set)
        set_append_json(json, &text);
    else if (!nested_text_to_json(&column->type, &text, false, json))
        return 0;

    g_autoptr(GString) canonical = g_string_new(NULL);
    const JsonOutcome outcome = json_canonicalize_with_bounds(NULL, json->str, json->len, canonical);
    g_assert(outcome != JSON_INVALID);
    if (outcome == JSON_VALID)
        set_sort(canonical);
    bytes_free(postgresql_nested_input(&column->type, json->str, json->len));
    return 0;
}
