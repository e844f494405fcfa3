#include "checks/values/show.h"
#include "checks/values/wkb.h"
#include "tests/unit/unit.h"

#define COLUMN(kind_, notation_, name_, srid_)                                                                         \
    {                                                                                                                  \
        .kind = (kind_), .notation = (notation_), .name = (name_), .srid = (srid_), .length = UNBOUNDED,               \
        .digits = UNBOUNDED                                                                                            \
    }

static const DbType mysql = COLUMN(TYPE_OTHER, NOTATION_GEOMETRY, "geometry", 0);
static const DbType mysql_point = COLUMN(TYPE_OTHER, NOTATION_GEOMETRY, "point", 0);
static const DbType postgis = COLUMN(TYPE_OTHER, NOTATION_POSTGIS, "geometry", 0);
static const DbType postgis_point = COLUMN(TYPE_OTHER, NOTATION_POSTGIS, "geometry(Point,4326)", 4326);
static const DbType postgis_z = COLUMN(TYPE_OTHER, NOTATION_POSTGIS, "geometry(GeometryZ)", 0);
static const DbType geography = COLUMN(TYPE_OTHER, NOTATION_POSTGIS, "geography", 4326);
static const DbType point = COLUMN(TYPE_OTHER, NOTATION_POINTS, "point", 0);
static const DbType lseg = COLUMN(TYPE_OTHER, NOTATION_POINTS, "lseg", 0);
static const DbType box = COLUMN(TYPE_OTHER, NOTATION_POINTS, "box", 0);
static const DbType path = COLUMN(TYPE_OTHER, NOTATION_PATH, "path", 0);
static const DbType polygon = COLUMN(TYPE_OTHER, NOTATION_POLYGON, "polygon", 0);
static const DbType text = COLUMN(TYPE_TEXT, NOTATION_NONE, "text", 0);

#define ONE_TWO "000000000000F03F0000000000000040"
#define POINT_4326 "0101000020E6100000" ONE_TWO

static Codec *codec_for(const DbType *source, const DbType *target, Side side)
{
    const CompareOptions options = {.same_zone = true, .scale = UNBOUNDED, .digits = UNBOUNDED};
    const Comparison comparison = comparison_choose(source, target, &options);
    return codec_new(&comparison, side, comparison.types[side], NULL);
}

static CanonicalValue read_text(Codec *codec, const char *written)
{
    const Value value = value_text(written, strlen(written));
    CanonicalValue canonical;
    assert_true(codec_read(codec, &value, &canonical, NULL));
    return canonical;
}

static bool are_equal(const DbType *source, const char *source_text, const DbType *target, const char *target_text)
{
    g_autoptr(Codec) first = codec_for(source, target, SOURCE);
    g_autoptr(Codec) second = codec_for(source, target, TARGET);
    const CanonicalValue a = read_text(first, source_text);
    const CanonicalValue b = read_text(second, target_text);
    return canonical_compare(&a, &b) == 0;
}

/* The literal for a target column, with bytes in hex; or "refused". */
static char *written_as(const DbType *source, const char *source_text, const DbType *target)
{
    g_autoptr(Codec) reader = codec_for(source, target, SOURCE);
    g_autoptr(Codec) writer = codec_for(source, target, TARGET);
    const CanonicalValue canonical = read_text(reader, source_text);
    Value value;
    return codec_value(writer, &canonical, &value) ? value_to_text(&value) : g_strdup("refused");
}

/* What PostGIS 3.3 gave as a value's text, its ST_AsText() after any SRID, and its ST_AsEWKT(). */
static const char *const from_postgis[][3] = {
    {"0101000000000000000000F87F000000000000F87F", "POINT EMPTY", "POINT EMPTY"},
    {"0101000000000000000000F03F0000000000000040", "POINT(1 2)", "POINT(1 2)"},
    {"0101000020E6100000000000000000F03F0000000000000040", "SRID=4326;POINT(1 2)", "SRID=4326;POINT(1 2)"},
    {"0101000080000000000000F03F00000000000000400000000000000840", "POINT Z (1 2 3)", "POINT(1 2 3)"},
    {"0101000040000000000000F03F00000000000000400000000000000840", "POINT M (1 2 3)", "POINTM(1 2 3)"},
    {"01040000E0110F00000200000001010000C0000000000000F03F00000000000000400000000000000840000000000000104001010000C0000"
     "000000000F87F000000000000F87F000000000000F87F000000000000F87F",
     "SRID=3857;MULTIPOINT ZM ((1 2 3 4),EMPTY)", "SRID=3857;MULTIPOINT(1 2 3 4,EMPTY)"},
    {"0107000040020000000101000040000000000000F03F00000000000000400000000000000840010200004000000000",
     "GEOMETRYCOLLECTION M (POINT M (1 2 3),LINESTRING M EMPTY)",
     "GEOMETRYCOLLECTIONM(POINTM(1 2 3),LINESTRINGM EMPTY)"},
    {"010300000000000000", "POLYGON EMPTY", "POLYGON EMPTY"},
    {"01100000000100000001110000000100000004000000000000000000000000000000000000000000000000000000000000000000F03F00000"
     "0000000F03F000000000000F03F00000000000000000000000000000000",
     "TIN(((0 0,0 1,1 1,0 0)))", "TIN(((0 0,0 1,1 1,0 0)))"},
    {"01060000000200000001030000000000000001030000000100000004000000000000000000000000000000000000000000000000000000000"
     "000000000F03F000000000000F03F000000000000F03F00000000000000000000000000000000",
     "MULTIPOLYGON(EMPTY,((0 0,0 1,1 1,0 0)))", "MULTIPOLYGON(EMPTY,((0 0,0 1,1 1,0 0)))"},
    {"0101000000000000000000F87F9C7500883CE4377E", "POINT(NaN 1e+300)", "POINT(NaN 1e+300)"},
    {"01090000000200000001080000000300000000000000000000000000000000000000000000000000F03F000000000000F03F0000000000000"
     "04000000000000000000102000000020000000000000000000040000000000000000000000000000008400000000000000840",
     "COMPOUNDCURVE(CIRCULARSTRING(0 0,1 1,2 0),(2 0,3 3))", "COMPOUNDCURVE(CIRCULARSTRING(0 0,1 1,2 0),(2 0,3 3))"},
};

TEST(postgis_values_are_read_shown_and_written_as_postgis_does_it)
{
    g_autoptr(Codec) codec = codec_for(&postgis, &postgis, SOURCE);
    for (size_t i = 0; i < G_N_ELEMENTS(from_postgis); i++) {
        const char *hex = from_postgis[i][0];
        g_autofree char *shown = show_value(codec, &(Value){.kind = VALUE_TEXT, .data = hex, .length = strlen(hex)});
        assert_string_equal(shown, from_postgis[i][1]);
        g_autofree char *written = written_as(&text, from_postgis[i][2], &postgis);
        assert_string_equal(written, hex);
        for (size_t other = 0; other < G_N_ELEMENTS(from_postgis); other++)
            assert_int_equal(are_equal(&postgis, hex, &text, from_postgis[other][1]), other == i);
    }
}

TEST(spellings_of_a_geometry_are_equal_and_near_misses_are_not)
{
    static const struct {
        const DbType *source;
        const char *source_text;
        const DbType *target;
        const char *target_text;
        bool equal;
    } cases[] = {
        {&point, "(1,2)", &text, " point ( 1.0  +2e0 ) ", true},
        {&point, "(1,2)", &text, "( 1, 2 )", true},
        {&point, "(1,2)", &text, "00000000013ff00000000000004000000000000000", true},
        {&point, "(1,2)", &text, "\\x0101000000" ONE_TWO, true},
        {&point, "(1,2)", &text, "0xE61000000101000000" ONE_TWO, false},
        {&point, "(1,2)", &text, "0101000000" ONE_TWO "00", false},
        {&point, "(1,2)", &text, "POINT(2 1)", false},
        {&point, "(1,2)", &text, "POINT(1 2 0)", false},
        {&point, "(1,2)", &text, "POINT(1 2) x", false},
        {&point, "(1,2)", &text, "POINT(0x1 2)", false},
        {&point, "(1,2)", &text, "MULTIPOINT(1 2)", false},
        {&point, "(1,-2)", &text, "POINT(1-2)", false},
        {&point, "(-0,0.1)", &text, "POINT(0 0.10000000000000001)", true},
        {&point, "(0,0.1)", &text, "POINT(0 0.10000000000000002)", false},
        {&point, "(0,1)", &text, "POINT(1e-999 1)", false},
        {&point, "(Infinity,1)", &text, "POINT(1e999 1)", false},
        {&point, "(1,2)", &postgis, POINT_4326, true},
        {&postgis, POINT_4326, &text, "POINT(1 2)", false},
        {&postgis, POINT_4326, &mysql, "E61000000101000000" ONE_TWO, true},
        {&postgis_point, POINT_4326, &text, "POINT(1 2)", true},
        {&postgis_point, POINT_4326, &text, "SRID=4269;POINT(1 2)", false},
        {&postgis_point, POINT_4326, &mysql, "000000000101000000" ONE_TWO, false},
        {&postgis, "POINT Z (1 2 3)", &text, "01E9030000" ONE_TWO "0000000000000840", true},
        {&postgis, "POINT M (1 2 3)", &text, "POINT(1 2 3)", false},
        {&mysql, "GEOMETRYCOLLECTION EMPTY", &text, "GEOMETRYCOLLECTION()", true},
        {&mysql, "GEOMETRYCOLLECTION EMPTY", &text, "", false},
        {&lseg, "[(1,2),(3,4)]", &path, "[(1,2),(3,4)]", true},
        {&lseg, "[(1,2),(3,4)]", &text, "LINESTRING(3 4,1 2)", false},
        {&path, "((1,2),(3,4),(5,0))", &text, "LINESTRING(1 2,3 4,5 0,1 2)", true},
        {&path, "((1,2),(3,4),(5,0))", &text, "LINESTRING(1 2,3 4,5 0)", false},
        {&path, "((1,2),(3,4),(5,0))", &text, "((1,2),(3,4),(5,0))", true},
        {&path, "((1,2),(3,4),(5,0))", &text, "[(1,2),(3,4),(5,0)]", false},
        {&path, "((1,2),(3,4),(5,0))", &path, "[(1,2),(3,4),(5,0),(1,2)]", false},
        {&path, "((1,2),(3,4),(5,0))", &polygon, "((1,2),(3,4),(5,0))", true},
        {&polygon, "((0,0),(0,9),(9,9))", &text, "POLYGON((0 0,0 9,9 9,0 0))", true},
        {&polygon, "((0,0),(0,9),(9,9),(0,0))", &text, "POLYGON((0 0,0 9,9 9,0 0))", true},
        {&polygon, "((0,0),(0,9),(9,9))", &text, "POLYGON((0 0,0 9,9 9,0 0),(1 2,1 3,2 3,1 2))", false},
        {&box, "(3,4),(1,2)", &polygon, "((1,2),(1,4),(3,4),(3,2))", true},
        {&box, "(3,4),(1,2)", &lseg, "[(3,4),(1,2)]", false},
        {&text, "POINT(1 2)", &text, "POINT(1.0 2)", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (are_equal(cases[i].source, cases[i].source_text, cases[i].target, cases[i].target_text) != cases[i].equal ||
            are_equal(cases[i].target, cases[i].target_text, cases[i].source, cases[i].source_text) != cases[i].equal)
            fail_msg("%s against %s", cases[i].source_text, cases[i].target_text);
}

TEST(a_geometry_is_written_in_the_targets_form_or_refused)
{
    static const struct {
        const char *source_text;
        const DbType *target;
        const char *written;
    } cases[] = {
        {"POINT(1 2)", &mysql_point, "000000000101000000000000000000f03f0000000000000040"},
        {"LINESTRING(1 2,3 4)", &mysql_point, "refused"},
        {"POINT(1 2 3)", &mysql, "refused"},
        {"POINT EMPTY", &mysql, "refused"},
        {"POLYGON((0 0,0 9,9 9,9 0))", &mysql, "refused"},
        {"GEOMETRYCOLLECTION(CIRCULARSTRING(0 0,1 1,2 0))", &mysql, "refused"},
        {"no geometry", &mysql, "refused"},
        {"POINT(1 2)", &postgis_point, POINT_4326},
        {"SRID=3857;POINT(1 2)", &postgis_point, "refused"},
        {"MULTIPOINT(1 2)", &postgis_point, "refused"},
        {"POINT(1 2 3)", &postgis_z, "0101000080" ONE_TWO "0000000000000840"},
        {"POINT(1 2)", &postgis_z, "refused"},
        {"POINT(1 2)", &geography, POINT_4326},
        {"POINT(190 2)", &geography, "refused"},
        {"POINT(1e300 0.00001)", &point, "(1e+300,1e-05)"},
        {"LINESTRING(1 2,3 4)", &point, "refused"},
        {"LINESTRING(1 2,3 4)", &lseg, "[(1,2),(3,4)]"},
        {"LINESTRING(1 2,3 4,1 2)", &lseg, "refused"},
        {"LINESTRING(1 2,3 4,1 2)", &path, "[(1,2),(3,4),(1,2)]"},
        {"LINESTRING EMPTY", &path, "refused"},
        {"POLYGON((0 0,0 9,9 9,0 0))", &polygon, "((0,0),(0,9),(9,9))"},
        {"POLYGON((0 0,0 9,9 9,0 0),(1 2,1 3,2 3,1 2))", &polygon, "refused"},
        {"POLYGON((1 2,1 4,3 4,3 2,1 2))", &box, "(3,4),(1,2)"},
        {"POLYGON((1 2,1 4,3 4,3 1,1 2))", &box, "refused"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *written = written_as(&text, cases[i].source_text, cases[i].target);
        assert_string_equal(written, cases[i].written);
    }
}

static bool nested_forms_are_equal(int levels)
{
    g_autoptr(GString) hex = g_string_new("0101000000" ONE_TWO);
    g_autoptr(GString) wkt = g_string_new("POINT(1 2)");
    for (int level = 1; level < levels; level++) {
        g_string_prepend(hex, "010700000001000000");
        g_string_append_c(g_string_prepend(wkt, "GEOMETRYCOLLECTION("), ')');
    }
    assert_true(are_equal(&postgis, hex->str, &postgis, hex->str));
    return are_equal(&postgis, hex->str, &text, wkt->str);
}

TEST(past_the_limit_on_nesting_a_geometry_is_compared_as_it_is_stored)
{
    assert_true(nested_forms_are_equal(MAX_GEOMETRY_DEPTH));
    assert_false(nested_forms_are_equal(MAX_GEOMETRY_DEPTH + 1));
}

TEST(bytes_that_end_early_or_claim_too_much_are_no_geometry)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(from_postgis); i++) {
        for (size_t length = 1; length < strlen(from_postgis[i][0]) / 2; length++) {
            g_autofree char *bytes = g_malloc(length);
            assert_false(wkb_read(bytes, value_decode_hex(bytes, from_postgis[i][0], 2 * length), out));
        }
    }
    assert_false(wkb_read("\1\2\0\0\0\xff\xff\xff\xff", 9, out));
    assert_false(wkb_read("\1\3\0\0\0\xff\xff\xff\xff", 9, out));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(postgis_values_are_read_shown_and_written_as_postgis_does_it),
        cmocka_unit_test(spellings_of_a_geometry_are_equal_and_near_misses_are_not),
        cmocka_unit_test(a_geometry_is_written_in_the_targets_form_or_refused),
        cmocka_unit_test(past_the_limit_on_nesting_a_geometry_is_compared_as_it_is_stored),
        cmocka_unit_test(bytes_that_end_early_or_claim_too_much_are_no_geometry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
