"""A server's messages may be in any language, so nothing may depend on their words."""

import pytest


@pytest.fixture
def german(servers):
    server = servers["mysql"]
    server.sql(server.admin_database, "set global lc_messages = 'de_DE'")
    yield
    server.sql(server.admin_database, "set global lc_messages = default")


@pytest.mark.parametrize("route", ["url", "odbc"])
def test_column_grants_are_recognised(lab, german, route):
    source, target = lab.pair("id int primary key, v int", "values (1, 1)", "values (1, 2)", engine="mysql")
    source.sql(f"create user schmal_{route}; grant select (id) on t to schmal_{route}")
    url = getattr(source, route).replace("root", f"schmal_{route}")
    assert "grant" in lab.diff(url, target).failure
    assert lab.diff(url, target, "--hash-columns", "id").counts == [0, 0, 0]


def test_a_table_that_the_account_may_not_see_is_not_called_absent(lab, german):
    source, target = lab.pair("id int", "values (1)", "values (1)", engine="mysql")
    target.sql("create table other (id int); create user blind_de; grant select on other to blind_de")
    assert "grant it SELECT" in lab.diff(source, target.url.replace("root", "blind_de"), "t").failure
