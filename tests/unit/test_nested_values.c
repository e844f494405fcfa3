#include "checks/values/codec.h"
#include "tests/unit/unit.h"

static DbColumn *scalar(TypeKind kind)
{
    return db_column_new("a", kind, "scalar");
}

/* `second` may be NULL. */
static DbColumn *nested(TypeKind kind, DbColumn *first, DbColumn *second)
{
    DbColumn *column = db_column_new("a", kind, "nested");
    column->type.members = db_columns_new();
    g_ptr_array_add(column->type.members, first);
    if (second != NULL) {
        *second->name = 'b';
        g_ptr_array_add(column->type.members, second);
    }
    return column;
}

static DbColumn *array_of(TypeKind element)
{
    return nested(TYPE_ARRAY, scalar(element), NULL);
}

static DbColumn *with_notation(DbColumn *column, Notation notation)
{
    column->type.notation = notation;
    return column;
}

static DbColumn *named(DbColumn *column, const char *type_name)
{
    g_free(column->type.name);
    column->type.name = g_strdup(type_name);
    return column;
}

static DbColumn *hstore(void)
{
    return with_notation(nested(TYPE_MAP, scalar(TYPE_TEXT), scalar(TYPE_TEXT)), NOTATION_HSTORE);
}

typedef enum { DIFFER, EQUAL, EQUAL_UNLESS_STRICT } Outcome;

typedef struct {
    const char *first; /* NULL for NULL */
    const char *second;
    Outcome outcome;
} Pair;

static bool are_equal(const DbType *const types[SIDES], const char *const texts[SIDES], bool strict)
{
    const CompareOptions options = {.strict = strict, .same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};
    const Comparison comparison = comparison_choose(types[SOURCE], types[TARGET], &options);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GString) target = g_string_new(NULL);
    for (Side side = SOURCE; side < SIDES; side++) {
        g_autoptr(Codec) codec = codec_new(&comparison, side, types[side], zone);
        const Value value = texts[side] != NULL ? value_text(texts[side], strlen(texts[side])) : value_null();
        CanonicalValue canonical;
        assert_true(codec_read(codec, &value, &canonical, NULL));
        canonical_write(side == SOURCE ? source : target, &canonical);
    }
    return g_string_equal(source, target);
}

/* In both directions, with and without `strict`. It frees the columns. */
static void check_pairs(DbColumn *first, DbColumn *second, const Pair *pairs, size_t count)
{
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        for (int strict = 0; strict < 2; strict++) {
            const bool equal = pair->outcome == EQUAL || (pair->outcome == EQUAL_UNLESS_STRICT && !strict);
            if (are_equal((const DbType *[]){&first->type, &second->type}, (const char *[]){pair->first, pair->second},
                          strict) != equal ||
                are_equal((const DbType *[]){&second->type, &first->type}, (const char *[]){pair->second, pair->first},
                          strict) != equal)
                fail_msg("%s against %s, strict = %d", pair->first, pair->second, strict);
        }
    }
    db_column_free(first);
    db_column_free(second);
}

#define CHECK(first, second, ...)                                                                                      \
    check_pairs(first, second, (const Pair[]){__VA_ARGS__}, sizeof((const Pair[]){__VA_ARGS__}) / sizeof(Pair))

TEST(a_set_is_a_list_in_any_order)
{
    CHECK(with_notation(scalar(TYPE_TEXT), NOTATION_SET), array_of(TYPE_TEXT), {"a,c", "[\"c\",\"a\"]", EQUAL},
          {"", "[]", EQUAL}, {NULL, NULL, EQUAL}, {"{x},\"", "[\"\\\"\",\"{x}\"]", EQUAL}, {"", NULL, DIFFER},
          {NULL, "[]", DIFFER}, {"", "[\"\"]", DIFFER}, {"", "[null]", DIFFER}, {"a,c", "[\"a,c\"]", DIFFER},
          {"a", "[\"a\",\"a\"]", DIFFER}, {"a", "[\"A\"]", DIFFER}, {"a", "[[\"a\"]]", DIFFER},
          {"a", "[0:0]={a}", DIFFER}, {"{a}", "[\"a\"]", DIFFER}, {"[]", "[]", DIFFER});
    CHECK(with_notation(scalar(TYPE_TEXT), NOTATION_SET), array_of(TYPE_INTEGER), {"10,9", "[9,10]", EQUAL});
    CHECK(with_notation(scalar(TYPE_TEXT), NOTATION_SET), scalar(TYPE_JSON), {"a,c", "[\"c\", \"a\"]", EQUAL},
          {"", "[]", EQUAL}, {"", "{}", DIFFER}, {"a", "\"a\"", DIFFER}, {"true", "[true]", DIFFER});
    CHECK(with_notation(scalar(TYPE_TEXT), NOTATION_SET), scalar(TYPE_TEXT), {"a,c", "a,c", EQUAL},
          {"a,c", "c,a", DIFFER}, {"", NULL, EQUAL_UNLESS_STRICT});
}

TEST(two_sets_may_declare_their_labels_in_any_order)
{
    CHECK(named(with_notation(scalar(TYPE_TEXT), NOTATION_SET), "set('a','b','x','c')"),
          named(with_notation(scalar(TYPE_TEXT), NOTATION_SET), "set('c','y','a','b')"), {"a,c", "c,a", EQUAL},
          {"a,b", "a,b", EQUAL}, {"a,c", "c,a,b", DIFFER}, {"x", "y", DIFFER}, {"", NULL, EQUAL_UNLESS_STRICT});
}

TEST(binary_in_json_is_decoded_whole_or_not_at_all)
{
    CHECK(array_of(TYPE_BINARY), scalar(TYPE_JSON), {"[\"\\\\x61626364\"]", "[\"YWJj\\r\\nZA==\"]", EQUAL},
          {"[\"\\\\x616263\"]", "[\"YWJjZA\"]", DIFFER}, {"[\"\\\\x63\"]", "[\"Y!w==\"]", DIFFER},
          {"[\"\\\\x64\"]", "[\"\\\\x646\"]", DIFFER}, {"[\"\\\\x\"]", "[\"?\"]", DIFFER},
          {"[\"\\\\x\"]", "[\"\"]", EQUAL});
}

TEST(bounds_are_part_of_an_array)
{
    CHECK(array_of(TYPE_INTEGER), array_of(TYPE_DECIMAL), {"[0:1]={5,6}", "[0:1]={5.0,6}", EQUAL},
          {"[0:1]={5,6}", "[5,6]", DIFFER}, {"[0:1]={5,6}", "[-1:0]={5,6}", DIFFER},
          {"[1:1][0:1]={{5,6}}", "[0:0][1:2]={{5,6}}", DIFFER}, {"[5,6]", "[6,5]", DIFFER});
    CHECK(array_of(TYPE_INTEGER), scalar(TYPE_JSON), {"[0:1]={5,6}", "[5,6]", DIFFER}, {"[]", "{}", DIFFER});
    CHECK(array_of(TYPE_INTEGER), scalar(TYPE_TEXT), {"[0:1]={5,6}", "[0:1]={5,6}", EQUAL},
          {"[5,6]", "[1:2]={5,6}", EQUAL}, {"[5,6]", "[1:3]={5,6}", DIFFER}, {"[5,6]", "[1:2][1:1]={5,6}", DIFFER},
          {"[0:1]={5,6}", "@\"[0:1]\"[5,6]", DIFFER}, {"[]", "[1:1]={}", DIFFER},
          {"[5]", "[99999999999999999999999:1]={5}", DIFFER});
    CHECK(named(array_of(TYPE_INTEGER), "int2vector"), array_of(TYPE_INTEGER), {"[5,6]", "[0:1]={5,6}", EQUAL},
          {"[5,6]", "[5,6]", EQUAL}, {"[5,6]", "[2:3]={5,6}", DIFFER});
    CHECK(named(array_of(TYPE_INTEGER), "int2vector"), scalar(TYPE_TEXT), {"[5,6]", "5 6", EQUAL}, {"[5]", "5", EQUAL},
          {"[]", "", EQUAL}, {"[5,6]", "[5,6]", EQUAL}, {"[5,6]", "6 5", DIFFER});
}

TEST(text_may_spell_an_array)
{
    CHECK(array_of(TYPE_TEXT), scalar(TYPE_TEXT), {"[\"a\",\"b c\"]", "{a,\"b c\"}", EQUAL},
          {"[\"a\",\"b c\"]", " { a , b c } ", EQUAL}, {"[\"a\"]", "[\"a\"]", EQUAL}, {"[]", "{}", EQUAL},
          {"[\"\\\"\\\\\\n\"]", "{\"\\\"\\\\\n\"}", EQUAL}, {"[null,\"NULL\"]", "{NULL,\"NULL\"}", EQUAL},
          {"[[\"a\"],[\"b\"]]", "{{a},{b}}", EQUAL}, {"[\"\"]", "{NULL}", EQUAL_UNLESS_STRICT},
          {"[\"NULL\"]", "{NULL}", DIFFER}, {"[null]", "{\\NULL}", DIFFER}, {"[\"a,b\"]", "{a,b}", DIFFER},
          {"[\"a\",\"b\"]", "{{a},{b}}", DIFFER}, {"[\"a\",null]", "{a,}", DIFFER}, {"[\"a\"]", "{a", DIFFER},
          {"[\"a\"]", "{a}x", DIFFER}, {"[\"a\"]", "{\"a", DIFFER}, {"[\"a\"]", "{a\\", DIFFER},
          {"[\" a\"]", "{ a}", DIFFER}, {"[]", "", DIFFER}, {"[[\"a\"],[\"b\",\"c\"]]", "{{a},{b,c}}", DIFFER},
          {"[\"a\",[\"b\"]]", "{a,{b}}", DIFFER});
    CHECK(scalar(TYPE_TEXT), scalar(TYPE_TEXT), {"{a}", "{\"a\"}", DIFFER});
}

TEST(elements_in_text_are_read_by_their_type)
{
    CHECK(array_of(TYPE_BOOLEAN), scalar(TYPE_TEXT), {"[true,false]", "{t,f}", EQUAL}, {"[true]", "{f}", DIFFER});
    CHECK(array_of(TYPE_DECIMAL), scalar(TYPE_TEXT), {"[1.5,\"NaN\"]", "{1.50,NaN}", EQUAL},
          {"[1,2]", "{\"1,2\"}", DIFFER});
    CHECK(array_of(TYPE_BINARY), scalar(TYPE_TEXT), {"[\"\\\\x00ff\"]", "{\"\\\\x00FF\"}", EQUAL},
          {"[\"\\\\x00\"]", "{\"\\\\x000\"}", DIFFER}, {"[\"\\\\xef\"]", "{\"\\\\xzz\"}", DIFFER});
    CHECK(array_of(TYPE_INSTANT), scalar(TYPE_TEXT),
          {"[\"2026-12-24T02:00:00+00:00\"]", "{\"2026-12-24 10:00:00+08\"}", EQUAL},
          {"[\"2026-12-24T02:00:00+00:00\"]", "{\"2026-12-24 07:30:00+05:30\"}", EQUAL},
          {"[\"0044-03-15T00:00:00+00:00 BC\",\"infinity\"]", "{\"0044-03-15 00:00:00+00 BC\",infinity}", EQUAL},
          {"[\"2026-12-24T10:00:00+00:00\"]", "{\"2026-12-24 10:00:00+08\"}", DIFFER});
    CHECK(array_of(TYPE_JSON), scalar(TYPE_TEXT), {"[{\"a\":1}]", "{\"{\\\"a\\\": 1.0}\"}", EQUAL},
          {"[1,2]", "{\"1,2\"}", DIFFER});
    CHECK(nested(TYPE_ARRAY, named(scalar(TYPE_OTHER), "box"), NULL), scalar(TYPE_TEXT),
          {"[\"(1,1),(0,0)\",null]", "{(1,1),(0,0);NULL}", EQUAL});
}

TEST(text_may_spell_a_composite)
{
    CHECK(nested(TYPE_STRUCT, scalar(TYPE_INTEGER), scalar(TYPE_TEXT)), scalar(TYPE_TEXT),
          {"{\"a\":1,\"b\":\"x \\\"y\\\\\"}", "(1,\"x \"\"y\\\\\")", EQUAL}, {"{\"a\":null,\"b\":null}", "(,)", EQUAL},
          {"{\"a\":1,\"b\":\"NULL\"}", "(1,NULL)", EQUAL}, {"{\"a\":1,\"b\":\"x\"}", "{\"b\":\"x\",\"a\":1}", EQUAL},
          {"{\"a\":1,\"b\":\"\"}", "(1,)", EQUAL_UNLESS_STRICT}, {NULL, "(,)", DIFFER},
          {"{\"a\":1,\"b\":\"x\"}", "(1, x)", DIFFER}, {"{\"a\":1,\"b\":null}", "(1)", DIFFER},
          {"{\"a\":1,\"b\":\"x\"}", "(1,x,)", DIFFER}, {"{\"a\":1,\"b\":\"x\"}", "(1,\"x)", DIFFER});
    CHECK(nested(TYPE_STRUCT, array_of(TYPE_INTEGER), hstore()), scalar(TYPE_TEXT),
          {"{\"a\":[5,6],\"b\":{\"k\":\"v\"}}", "(\"{5,6}\",\"\"\"k\"\"=>\"\"v\"\"\")", EQUAL},
          {"{\"a\":[5,6],\"b\":null}", "(\"[0:1]={5,6}\",)", DIFFER});
}

TEST(text_may_spell_an_hstore)
{
    CHECK(hstore(), scalar(TYPE_TEXT), {"{\"a\":\"1\",\"b\":null}", "\"b\"=>NULL, \"a\"=>\"1\"", EQUAL},
          {"{\"a\":\"1\",\"NULL\":\"NULL\"}", "a => 1,NULL=>\"NULL\"", EQUAL},
          {"{\"a\":\"b=>c\"}", "{\"a\":\"b=>c\"}", EQUAL}, {"{}", "", EQUAL}, {"{}", "{}", EQUAL},
          {NULL, "", EQUAL_UNLESS_STRICT}, {"{}", NULL, EQUAL_UNLESS_STRICT}, {"{\"a\":\"NULL\"}", "a=>NULL", DIFFER},
          {"{\"a\":\"1\"}", "a=>1.0", DIFFER}, {"{\"a\":\"2\"}", "a=>1,a=>2", DIFFER}, {"{\"a\":\"1\"}", "a=1", DIFFER},
          {"{\"a\":\"1\"}", "a=>1 b", DIFFER});
    CHECK(hstore(), scalar(TYPE_JSON), {"{\"a\":\"1\",\"b\":\"2\"}", "{\"b\":\"2\",\"a\":\"1\"}", EQUAL},
          {"{}", NULL, DIFFER});
    CHECK(hstore(), hstore(), {"{}", NULL, DIFFER});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_is_a_list_in_any_order),
        cmocka_unit_test(bounds_are_part_of_an_array),
        cmocka_unit_test(two_sets_may_declare_their_labels_in_any_order),
        cmocka_unit_test(binary_in_json_is_decoded_whole_or_not_at_all),
        cmocka_unit_test(text_may_spell_an_array),
        cmocka_unit_test(elements_in_text_are_read_by_their_type),
        cmocka_unit_test(text_may_spell_a_composite),
        cmocka_unit_test(text_may_spell_an_hstore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
