#include "checks/db/drivers.h"
#include "tests/unit/unit.h"

static void assert_address(const char *url, const char *expected)
{
    g_autofree char *address = driver_for_url(url, NULL)->server_address(url);
    if (expected == NULL)
        assert_null(address);
    else
        assert_string_equal(address, expected);
}

TEST(a_url_leads_to_its_host_and_port)
{
    assert_address("postgresql://a@DB1/shop", "db1:5432");
    assert_address("postgres://b@db1:5432/other?sslmode=require", "db1:5432");
    assert_address("postgresql:///shop?host=db1&port=6432", "db1:6432");
    assert_address("postgresql:///shop?host=/var/run/postgresql", "localhost:5432");
    assert_address("mysql://a@127.0.0.1/shop", "localhost:3306");
    assert_address("mariadb://a@[::1]:3307/shop", "localhost:3307");
    assert_address("trino://a@lake/hive/ods", "lake:8080");
    assert_address("hive://a@lake/ods", "lake:10000");
}

TEST(an_odbc_string_leads_to_the_same)
{
    assert_address("odbc:Driver=psqlodbcw.so;Servername=DB1;Database=shop", "db1:5432");
    assert_address("odbc:Driver=libmaodbc.so;SERVER=db1;Port=3307", "db1:3307");
    assert_address("odbc:Driver=libmaodbc.so;Database=shop", "localhost:3306");
    assert_address("odbc:Driver=msodbcsql;Server=tcp:db1,1433;Database=shop", "db1:1433");
    assert_address("odbc:Driver=libsqora.so;DBQ=//db1:1521/erp", "db1:1521");
    assert_address("odbc:Driver=libsqora.so;DBQ=scott/tiger@//db1:1521/erp", "db1:1521");
    assert_address("odbc:Driver=libsqlite3odbc.so;Database=/shop.db", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_leads_to_its_host_and_port),
        cmocka_unit_test(an_odbc_string_leads_to_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
