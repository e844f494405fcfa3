/* The SQL for Trino, Spark and Hive. That the engines read it as we mean it is shown in tests/warehouse/. */
#include "checks/db/hive/dialect.h"
#include "checks/db/hive/results.h"
#include "checks/db/trino/dialect.h"
#include "tests/unit/unit.h"

#include <string.h>

static DbColumn *column_of(const Dialect *dialect, const char *type_name)
{
    const NamedType *known = dialect == &dialect_trino   ? trino_types
                             : dialect == &dialect_spark ? spark_types
                                                         : hive_types;
    return cluster_column_new("c", type_name, known, NULL);
}

TEST(type_names_give_members_and_bounds)
{
    g_autoptr(DbColumn) row = column_of(
        &dialect_trino, "row(unit price decimal(10,2), timestamp(9) with time zone, \"a\" map(char(2), ipaddress))");
    assert_int_equal(row->type.members->len, 3);
    assert_string_equal(type_member(&row->type, 0)->name, "unit price");
    assert_int_equal(type_member(&row->type, 0)->type.scale, 2);
    assert_int_equal(type_member(&row->type, 1)->type.kind, TYPE_INSTANT);
    assert_int_equal(type_member(&row->type, 1)->type.scale, 9);
    const DbColumn *map = type_member(&row->type, 2);
    assert_string_equal(map->name, "a");
    assert_true(type_member(&map->type, 0)->type.padded);
    assert_int_equal(type_member(&map->type, 1)->type.kind, TYPE_OTHER);

    g_autoptr(DbColumn) zoned_time = column_of(&dialect_trino, "time(3) with time zone");
    g_autoptr(DbColumn) memberless = column_of(&dialect_hive, "array");
    g_autoptr(DbColumn) collated = column_of(&dialect_spark, "string collate UTF8_LCASE");
    assert_int_equal(zoned_time->type.kind, TYPE_OTHER);
    assert_int_equal(memberless->type.kind, TYPE_OTHER);
    assert_int_equal(collated->type.kind, TYPE_TEXT);
}

#define TEXT(literal)                                                                                                  \
    {                                                                                                                  \
        .kind = VALUE_TEXT, .data = (literal), .length = sizeof(literal) - 1                                           \
    }

TEST(values_stay_values)
{
    static const struct {
        const Dialect *dialect;
        const char *type_name;
        Value value;
        const char *literal;
    } cases[] = {
        {&dialect_trino, "varchar", TEXT("it's \\"), "'it''s \\'"},
        {&dialect_trino, "varchar", TEXT("a\0"), "from_utf8(X'6100')"},
        {&dialect_trino, "bigint", {.kind = VALUE_NUMBER, .units = -7}, "-7"},
        {&dialect_trino, "bigint", TEXT("1 OR true"), "DECIMAL '1 OR true'"},
        {&dialect_trino,
         "timestamp(3)",
         {.kind = VALUE_TIMESTAMP, .moment = {1, 1000000}},
         "TIMESTAMP '1970-01-01 00:00:01.000001'"},
        {&dialect_trino, "date", {.kind = VALUE_DATE}, "DATE '1970-01-01'"},
        {&dialect_trino, "varbinary", {.kind = VALUE_BYTES, .data = "'", .length = 1}, "CAST(X'27' AS varbinary)"},
        {&dialect_trino, "array(integer)", TEXT("[1]"), "CAST(JSON '[1]' AS array(integer))"},
        {&dialect_spark, "string", TEXT("'\\${a}\n名"), "'\\u0027\\u005c\\u0024{a}\\u000a名'"},
        {&dialect_spark, "decimal(9,2)", TEXT("-1.50"), "-1.50BD"},
        {&dialect_spark, "int", TEXT("1 OR true"), "CAST('1 OR true' AS int)"},
        {&dialect_hive, "boolean", {.kind = VALUE_NUMBER}, "false"},
        {&dialect_hive, "binary", {.kind = VALUE_BYTES, .data = "'", .length = 1}, "unhex('27')"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DbColumn) column = column_of(cases[i].dialect, cases[i].type_name);
        g_autoptr(Sql) sql = sql_new(cases[i].dialect);
        sql_append_value(sql, &column->type, &cases[i].value);
        assert_string_equal(sql->text->str, cases[i].literal);
    }
}

/* A text form that a type cannot have must be refused: any other text might clear rows that differ. */
TEST(each_type_offers_only_its_own_text_forms)
{
    enum {
        NATIVE = 1 << TEXT_FORM_NATIVE,
        NUMBER = 1 << TEXT_FORM_NUMBER | NATIVE,
        EXACT = NUMBER | 1 << TEXT_FORM_FIXED,
        MOMENT = 1 << TEXT_FORM_TIMESTAMP | NATIVE
    };
    static const struct {
        const char *trino;
        const char *spark;
        int offered;
    } cases[] = {
        {"boolean", "boolean", NUMBER},
        {"bigint", "bigint", EXACT},
        {"decimal(9,0)", "decimal(9,2)", EXACT},
        {"decimal(30,10)", "decimal(30,10)", EXACT},
        {"real", "float", NUMBER},
        {"double", "double", NUMBER},
        {"char(2)", "string", 1 << TEXT_FORM_TEXT | NATIVE},
        {"varbinary", "binary", 1 << TEXT_FORM_HEX | NATIVE},
        {"date", "date", 1 << TEXT_FORM_DATE | MOMENT},
        {"timestamp(9)", "timestamp_ntz", MOMENT},
        {"timestamp(3) with time zone", "timestamp", MOMENT},
        {"json", "variant", 1 << TEXT_FORM_TEXT | NATIVE},
        {"map(date, row(a array(real)))", "map<date,struct<a:array<float>>>", NATIVE},
        {"array(ipaddress)", "array<interval day>", 0},
        {"time(3)", NULL, 1 << TEXT_FORM_TIME | NATIVE},
        {"uuid", NULL, 1 << TEXT_FORM_UUID | NATIVE},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const Dialect *dialect = i % 2 ? &dialect_spark : &dialect_trino;
        const char *type_name = i % 2 ? cases[i / 2].spark : cases[i / 2].trino;
        g_autoptr(DbColumn) column = type_name ? column_of(dialect, type_name) : NULL;
        for (int form = 0; column && form <= TEXT_FORM_NATIVE; form++) {
            g_autofree char *text = dialect->checksums->text_form(&column->type, "the_column", (SqlTextForm)form);
            if ((text && strstr(text, "the_column")) != (cases[i / 2].offered >> form & 1))
                fail_msg("%s, form %d: %s", type_name, form, text ? text : "none");
        }
    }
}

/* Hive's date_format keeps only milliseconds. */
TEST(hive_keeps_nanoseconds_through_a_cast)
{
    g_autoptr(DbColumn) column = column_of(&dialect_hive, "timestamp");
    g_autofree char *text = dialect_hive.checksums->text_form(&column->type, "c", TEXT_FORM_TIMESTAMP);
    assert_non_null(strstr(text, "CAST(c AS string)"));
    assert_null(strstr(text, "date_format"));
}

TEST(a_wide_row_is_joined_in_groups)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    while (texts->len < 201)
        g_ptr_array_add(texts, "x");
    g_autofree char *joined = dialect_trino.checksums->concat(texts);
    assert_true(g_regex_match_simple("^concat\\((concat\\((x, ){99}x\\), ){2}\\(x\\)\\)$", joined, G_REGEX_RAW, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(type_names_give_members_and_bounds),
        cmocka_unit_test(values_stay_values),
        cmocka_unit_test(each_type_offers_only_its_own_text_forms),
        cmocka_unit_test(hive_keeps_nanoseconds_through_a_cast),
        cmocka_unit_test(a_wide_row_is_joined_in_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
