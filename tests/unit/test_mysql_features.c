/* Servers that cannot be installed, by the variables that they show. */
#include "checks/db/mysql/dialect.h"
#include "checks/db/mysql/features.h"
#include "tests/unit/unit.h"

/* The session is a list of names and values, which answers the one query that has two columns. */
static bool answer(Db *db, const DbQuery *query, GError **error)
{
    for (const char *const *at = db->session; query->width == 2 && *at != NULL; at += 2) {
        const Value row[] = {value_text(at[0], strlen(at[0])), value_text(at[1], strlen(at[1]))};
        if (!query->sink(query->context, row, error))
            return false;
    }
    return true;
}

static bool find_features(const char **variables, uint32_t *lacks, GError **error)
{
    static const Driver driver = {.query = answer};
    const ConnectionSpec spec = connection_spec_default("src", "mysql://db1/shop", NULL);
    Db db = {.spec = &spec, .driver = &driver, .dialect = &dialect_mysql, .session = (void *)variables};
    const bool accepted = mysql_find_features(&db, error);
    *lacks = db.lacks;
    return accepted;
}

static void assert_refused(const char **variables, const char *version)
{
    g_autoptr(GError) error = NULL;
    uint32_t lacks = 0;
    assert_false(find_features(variables, &lacks, &error));
    assert_true(error_is(error, ERROR_USAGE));
    assert_non_null(strstr(error->message, version));
    assert_non_null(strstr(error->message, "MySQL 5.7"));
    assert_non_null(strstr(error->message, "generic"));
}

TEST(a_server_with_no_statement_timeout_is_refused_by_name)
{
    assert_refused((const char *[]){"version", "5.6.51", NULL}, "5.6.51");
    assert_refused((const char *[]){"version", "10.0.38-MariaDB", NULL}, "10.0.38-MariaDB");
    assert_refused((const char *[]){"max_statement_time", "0", "version", "5.6.51-91.0", NULL}, "5.6.51-91.0");
}

TEST(the_version_number_decides_nothing)
{
    uint32_t lacks = 0;
    assert_true(find_features((const char *[]){"max_execution_time", "0", "version", "5.6.29", NULL}, &lacks, NULL));
    assert_int_equal(lacks, MYSQL_STATISTICS_CACHE);
    assert_true(
        find_features((const char *[]){"max_statement_time", "0.000000", "version", "5.5.5", NULL}, &lacks, NULL));
    assert_int_equal(lacks, MYSQL_MAX_EXECUTION_TIME | MYSQL_STATISTICS_CACHE);
    const char *newest[] = {"information_schema_stats_expiry", "86400", "max_execution_time", "0", NULL};
    assert_true(find_features(newest, &lacks, NULL));
    assert_int_equal(lacks, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_with_no_statement_timeout_is_refused_by_name),
        cmocka_unit_test(the_version_number_decides_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
