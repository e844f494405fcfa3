#include "checks/db/mysql/grants.h"
#include "checks/objects/definitions.h"
#include "checks/objects/sequence_position.h"
#include "tests/unit/unit.h"

TEST(definitions_differ_only_in_what_they_mean)
{
    static const struct {
        SqlSyntax syntax;
        bool two_versions;
        DefinitionLikeness expected;
        const char *source;
        const char *target;
    } cases[] = {
        {SYNTAX_MYSQL, false, DEFINITIONS_SAME, "SELECT a # b\n FROM old.t;", "select `a` /* c */ from `new`.`t`"},
        {SYNTAX_MYSQL, false, DEFINITIONS_SAME, "a = _latin1'it\\'s'", "a = 'it''s'"},
        {SYNTAX_MYSQL, false, DEFINITIONS_SAME, "select old.a from t old", "select old.a from t old"},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "select a from old.t", "select a from old.t"},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "select a from old.t", "select a from other.t"},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "a = \"x\"", "a = \"X\""},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "a = _binary'x'", "a = 'x'"},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "a --1", "a --2"},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "a /*! + 1 */", "a"},
        {SYNTAX_MYSQL, false, DEFINITIONS_DIFFER, "a = '\\' -- x'", "a = '\\' -- y'"},
        {SYNTAX_MARIADB, false, DEFINITIONS_SAME, "from a join b join c", "from ((a join b) join c)"},
        {SYNTAX_MARIADB, false, DEFINITIONS_DIFFER, "from a left join b join c", "from (a left join (b join c))"},
        {SYNTAX_SQLITE, false, DEFINITIONS_SAME, "select [A] from \"T\"", "SELECT a FROM t"},
        {SYNTAX_SQLITE, false, DEFINITIONS_DIFFER, "a = \"x\"", "a = \"X\""},
        {SYNTAX_SQLITE, false, DEFINITIONS_DIFFER, "a = 'b'", "a = b"},
        {SYNTAX_SQLITE, false, DEFINITIONS_DIFFER, "a = 'x y'", "a = 'x  y'"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_SAME, "ARRAY['a'::character varying]::text[]",
         "ARRAY['a'::character varying::text]"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_SAME, "a /* b /* c */ d */", "a"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_DIFFER, "a::text > b::text", "a > b"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_DIFFER, "'ab'::character varying(1)", "'ab'"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_DIFFER, "\"A\"", "a"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_DIFFER, "$x$ a -- b $x$", "$x$ a -- c $x$"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_DIFFER, "E'\\' -- a'", "E'\\' -- b'"},
        {SYNTAX_POSTGRESQL, false, DEFINITIONS_DIFFER, "(a + b) * c", "a + b * c"},
        {SYNTAX_POSTGRESQL, true, DEFINITIONS_ALIKE, "(a + b) * c", "a + b * c"},
        {SYNTAX_POSTGRESQL, true, DEFINITIONS_SAME, "SELECT t.a FROM old.t", "SELECT a FROM new.t"},
        {SYNTAX_POSTGRESQL, true, DEFINITIONS_DIFFER, "SELECT t.a FROM old.t", "SELECT u.a FROM new.t"},
        {SYNTAX_POSTGRESQL, true, DEFINITIONS_DIFFER, "SELECT t.a FROM old.t", "SELECT a FROM other.t"},
        {SYNTAX_POSTGRESQL, true, DEFINITIONS_DIFFER, "a > 1.5", "a > 5"},
    };
    g_autoptr(GHashTable) tables = name_map_new();
    name_map_add(tables, "t", "t");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DefinitionContext context = {.syntax = {cases[i].syntax, cases[i].syntax},
                                           .schema = {"old", "new"},
                                           .tables = tables,
                                           .printed_by_two_versions = cases[i].two_versions};
        if (definitions_compare(cases[i].source, cases[i].target, &context) != cases[i].expected)
            fail_msg("%s against %s", cases[i].source, cases[i].target);
    }
}

TEST(only_a_grant_that_the_server_would_apply_is_proof)
{
    static const struct {
        bool allows;
        const char *lines[2];
    } cases[] = {
        {true, {"GRANT SELECT, TRIGGER ON `my_shop`.* TO `u`@`%`"}},
        {true, {"GRANT ALL PRIVILEGES ON *.* TO 'u'@'%' WITH GRANT OPTION"}},
        {true, {"GRANT TRIGGER ON `my\\_shop`.* TO `role`", "GRANT SELECT ON `my_shop`.* TO `u`@`%`"}},
        {true, {"GRANT TRIGGER ON `my%`.* TO `u`@`%`"}},
        {true, {"GRANT SELECT (`a`, `on`), TRIGGER ON `my_shop`.`t` TO `u`@`%`"}},
        {false, {"GRANT TRIGGER ON `my%`.* TO `u`@`%`", "GRANT SELECT ON `my_shop`.* TO `u`@`%`"}},
        {false, {"GRANT TRIGGER ON *.* TO `u`@`%`", "REVOKE TRIGGER ON `my_shop`.* FROM `u`@`%`"}},
        {false, {"GRANT TRIGGER ON `my*`.* TO `u`@`%`", "GRANT TRIGGER ON `my_shop`.`u` TO `u`@`%`"}},
        {false, {"GRANT SELECT (`trigger`) ON `my_shop`.`t` TO `u`@`%`", "GRANT `trigger` TO `u`@`%`"}},
        {false, {"GRANT ALL PRIVILEGES ON PROCEDURE `my_shop`.`t` TO `u`@`%`", "GRANT PROXY ON ''@'%' TO 'u'@'%'"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) lines = g_ptr_array_new();
        for (size_t k = 0; k < G_N_ELEMENTS(cases[i].lines); k++)
            g_ptr_array_add(lines, (gpointer)cases[i].lines[k]);
        g_autoptr(GPtrArray) grants = mysql_grants_parse(lines);
        if (mysql_grants_allow(grants, (const char *const[]){"TRIGGER", NULL}, "my_shop", "t") != cases[i].allows)
            fail_msg("%s", cases[i].lines[0]);
    }
}

TEST(a_sequence_is_ahead_only_if_its_very_next_value_is_free)
{
    static const struct {
        SequenceState state;
        const char *last;
        SequenceStanding expected;
        const char *restart;
    } cases[] = {
        {{.stored = "7", .increment = "1"}, "7", SEQUENCE_AHEAD, NULL},
        {{.stored = "7", .increment = "1", .is_next = true}, "7", SEQUENCE_BEHIND, "8"},
        {{.stored = "1", .increment = "10"}, "10.50", SEQUENCE_AHEAD, NULL},
        {{.stored = "-3", .increment = "-2"}, "-5", SEQUENCE_BEHIND, "-7"},
        {{.stored = "-3", .increment = "-2"}, "-4", SEQUENCE_AHEAD, NULL},
        {{.stored = "-3", .increment = "-1", .minimum = "-3"}, NULL, SEQUENCE_EXHAUSTED, NULL},
        {{.stored = "1", .increment = "1", .maximum = "9"}, "9", SEQUENCE_EXHAUSTED, NULL},
        {{.stored = "9", .increment = "1", .minimum = "1", .maximum = "9", .cycles = true}, "4", SEQUENCE_BEHIND, "5"},
        {{.stored = "18446744073709551614", .increment = "1"}, "18446744073709551614", SEQUENCE_AHEAD, NULL},
        {{.stored = "11", .increment = "1", .is_next = true, .cached = "9"}, "1", SEQUENCE_AHEAD, NULL},
        {{.stored = "11", .increment = "1", .is_next = true, .cached = "9"}, "2", SEQUENCE_MAY_BE_BEHIND, "12"},
        {{.stored = "11", .increment = "1", .is_next = true, .cached = "9", .is_unused = true},
         "9",
         SEQUENCE_AHEAD,
         NULL},
        {{.stored = "7", .increment = "1"}, "1.5e+20", SEQUENCE_UNKNOWN, NULL},
        {{.increment = "1"}, NULL, SEQUENCE_UNKNOWN, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(SequencePosition) position = sequence_position(&cases[i].state, cases[i].last, NULL);
        if (position.standing != cases[i].expected || g_strcmp0(position.restart, cases[i].restart) != 0)
            fail_msg("case %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_differ_only_in_what_they_mean),
        cmocka_unit_test(only_a_grant_that_the_server_would_apply_is_proof),
        cmocka_unit_test(a_sequence_is_ahead_only_if_its_very_next_value_is_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
