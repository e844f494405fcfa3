"""Virtuoso, for which there is no dialect and no entry among the known drivers. Its wide characters have four bytes."""

import pytest

from migrated import findings, matched_kinds
from virtuoso import DRIVERS, Virtuoso

COLUMNS = {  # Virtuoso's type and value; SQLite's type, value, and a value that is a little off
    "big": ("bigint", "9223372036854775807", "bigint", "9223372036854775807", "9223372036854775806"),
    "amount": ("decimal(20,2)", "123456789012345678.51", "text", "'123456789012345678.51'", "'123456789012345678.52'"),
    "ratio": ("double precision", "0.30000000000000004e0", "double", "0.30000000000000004", "0.3"),
    "code": ("varchar(20)", "'a '", "text", "'a '", "'a'"),
    "name": ("nvarchar(20)", "charset_recode('订单😀', 'UTF-8', '_WIDE_')", "text", "'订单😀'", "'订单😁'"),
    "note": ("long varchar", "repeat('01234', 20000)", "text", "replace(hex(zeroblob(20000)), '00', '01234')",
             "replace(hex(zeroblob(20000)), '00', '01234') || '0'"),
    "story": ("long nvarchar", "charset_recode(repeat('订😀', 20000), 'UTF-8', '_WIDE_')", "text",
              "replace(hex(zeroblob(20000)), '00', '订😀')", "replace(hex(zeroblob(19999)), '00', '订😀') || '订'"),
    "bytes": ("varbinary(10)", "0x00ff", "blob", "x'00ff'", "x'00fe'"),
    "due": ("date", "stringdate('2026-12-24')", "date", "'2026-12-24'", "'2026-12-25'"),
    "made": ("datetime", "stringdate('2026-12-24 10:00:00.123456')", "datetime", "'2026-12-24 10:00:00.123456'",
             "'2026-12-24 10:00:00.123457'"),
}
VIRTUOSO_TYPE, VIRTUOSO_VALUE, SQLITE_TYPE, SQLITE_VALUE, WRONG_VALUE = range(5)


def orders(name, kind, value):
    """Row 0 is all NULL, and each later row has a value in one column."""
    columns = ", ".join(f"{column} {forms[kind]}" for column, forms in COLUMNS.items())
    return "\n".join([f"create table {name} (id integer primary key, {columns});",
                      f"insert into {name} (id) values (0);",
                      *(f"insert into {name} (id, {column}) values ({row}, {forms[value]});"
                        for row, (column, forms) in enumerate(COLUMNS.items(), 1))])


@pytest.fixture(scope="module")
def virtuoso(servers):
    server = servers["virtuoso"] = Virtuoso(servers.folder)
    server.sql(orders("orders", VIRTUOSO_TYPE, VIRTUOSO_VALUE))
    server.sql("create table DB.erp.items (id integer primary key);\ninsert into DB.erp.items values (1);")
    return server


@pytest.fixture(params=DRIVERS)
def url(virtuoso, request):
    return virtuoso.odbc(request.param)


def copy(lab, value=SQLITE_VALUE):
    return lab.database("sqlite", orders("orders", SQLITE_TYPE, value))


@pytest.mark.parametrize("flags", [(), ("--source-query", "select * from orders", "--key", "id")])
def test_equal_tables_match(lab, url, flags):
    outcome = lab.diff(url, copy(lab), "orders", *flags)
    assert (outcome.table["status"], outcome.metric("rows")) == ("match", ["11", "11"]), outcome


def test_the_driver_names_the_database(lab, virtuoso, url):
    source = lab.diff(url, copy(lab), "orders").json["source"]
    assert (source["host"], source["port"], source["account"]) == ("127.0.0.1", str(virtuoso.port), "DBA")
    assert "Virtuoso" in source["engine"] and source["version"][0].isdigit(), source
    assert source["url"].endswith("Uid=dba;Pwd=***")


def test_a_planted_change_is_located(lab, url):
    target = copy(lab, WRONG_VALUE)
    target.sql("update orders set id = 99 where id = 0")
    found = lab.diff(url, target, "orders").table["differences"]
    assert {(row["kind"], int(row["key"]["ID"]), *(row["columns"] if row["kind"] == "changed" else ()))
            for row in found} == {("missing", 0), ("extra", 99),
                                  *(("changed", row, name.upper()) for row, name in enumerate(COLUMNS, 1))}


def test_tables_are_found_by_name_as_the_engine_folds_it(lab, url):
    target = lab.database("sqlite", "create table items (id int); insert into items values (1)")
    assert lab.diff(url, target, "erp.items=items").metric("rows") == ["1", "1"]
    assert "did you mean 'ITEMS'" in lab.diff(url, target, "erp.itemz=items").failure


def test_a_partition_reaches_the_server(lab, url):
    outcome = lab.diff(url, copy(lab), "orders", "--partition", "made", "--date", "2026-12-24")
    assert outcome.metric("rows") == ["1", "1"]


def test_errors_can_be_read(lab, url):
    assert "Bad login (SQLSTATE 28000)" in lab.diff(url.replace("Pwd=dba", "Pwd=wrong"), copy(lab), "orders").failure
    assert "No table NOWHERE" in lab.diff(url, copy(lab), "orders", "--source-query",
                                          "select * from nowhere").failure


def test_standard_sql_proves_what_it_can(lab, url):
    lab.configure(url, copy(lab), '{ name = "orders"; level = "L3"; }')
    assert (lab.call("validate").code, lab.kinds_not_whole("src")) == (0, {"zoned_time": "untried"})


def test_a_setting_that_damages_wide_text_is_an_error(lab, virtuoso):
    url = virtuoso.odbc("virtodbcu_r.so") + ";wideAsUTF16=Y"
    assert "damages Chinese text" in lab.diff(url, copy(lab), "orders").failure


def test_keys_views_and_routines_come_from_the_catalog_functions(lab, virtuoso):
    virtuoso.sql("""create table DB.crm.users (id integer primary key, mail varchar(9));
        create unique index by_mail on DB.crm.users (mail);
        create table DB.crm.bills (id integer primary key, user_id integer references DB.crm.users (id));
        create view DB.crm.mails as select mail from DB.crm.users;
        create procedure DB.crm.one() { return 1; };""")
    target = lab.database("sqlite", """create table users (id int primary key, mail text unique);
        create table bills (id int primary key, user_id int); create view mails as select mail from users""")
    outcome = lab.diff(virtuoso.odbc(DRIVERS[0]), target, "crm.*", "--migration")
    assert [each[0] for each in findings(outcome, ["missing", "differ"])] == ["foreign_key", "routine"], outcome.json
    assert matched_kinds(outcome) == {"primary_key", "unique", "view"}
