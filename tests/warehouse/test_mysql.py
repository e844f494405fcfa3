"""Where MySQL differs from MariaDB in what it can hash."""

import pytest

from database_servers import MYSQL_9, database_on


def test_pushdown_does_without_md5(lab):
    source, target = (database_on(lab.servers, version, "create table t (id int primary key, v text); "
                                  "insert into t values (1, '名')") for version in (MYSQL_9, "postgresql"))
    outcome = lab.diff(source, target, "t", "--method", "pushdown")
    assert (outcome.table["method"], outcome.code) == ("pushdown", 0)


@pytest.mark.usefixtures("running_clusters")
@pytest.mark.parametrize("cluster, single", [("trino", "real"), ("spark", "float")])
def test_a_float_of_mysql_5_7_is_hashed_against_a_cluster(lab, cluster, single):
    values = ["0.1", "-1.5", "123456", "0", "0.0001"]
    source = database_on(lab.servers, "mysql-5.7", "create table t (id int primary key, v float); insert into t values "
                         + ", ".join(f"({row}, {value})" for row, value in enumerate(values)))
    target = lab.database(cluster, f"create table t (id int, v {single});\ninsert into t values "
                          + ", ".join(f"({row}, cast('{value}' as {single}))" for row, value in enumerate(values)))
    cleared = lab.diff(source, target, "--method", "pushdown", "-v")
    assert (cleared.table["method"], cleared.counts, "all rows" in cleared.err) == ("pushdown", [0, 0, 0], False)
    source.sql("update t set v = 0.10000001 where id = 0")
    changed = lab.diff(source, target, "--method", "pushdown", "-v")
    assert (changed.changed, "all rows" in changed.err) == ({0: ["v"]}, True)
