"""The rules that causes suggest, in the SQL of clusters and of other versions of PostgreSQL and MySQL."""

import pytest

from conversions import CONVERSIONS, check_conversions
from database_servers import MYSQL_9, server_of


def check_against_sqlite(lab, server, as_source=(), as_target=()):
    """SQLite has the least SQL of its own, and so leaves the most to the server. The lists are what has no rule."""
    check_conversions(lab, server.database(), lab.database("sqlite"), CONVERSIONS, "--timezone", "UTC",
                      without_rule=as_source)
    check_conversions(lab, lab.database("sqlite"), server.database(), CONVERSIONS, "--timezone", "UTC",
                      without_rule=as_target)


@pytest.mark.parametrize("version", ["postgresql-9.6", "mysql-5.7", MYSQL_9])
def test_other_versions(lab, version):
    server = server_of(lab.servers, version)
    check_against_sqlite(lab, server, as_target=["twice_latin1"] if server.engine == "mysql" else [])


def test_trino(lab, running_clusters):
    misread = ["twice_cp1252", "twice_latin1", "kept_in_latin1"]
    check_against_sqlite(lab, lab.servers["trino"], misread, misread)


def test_hive(lab, hive):
    if hive != "hive-3.1":
        pytest.skip("the SQL is the same, and later versions take much longer over it")
    check_against_sqlite(lab, lab.servers[hive], ["kept_in_latin1", "cut_from_milliseconds"],
                         ["twice_cp1252", "twice_latin1", "rounded_to_seconds"])
