"""The rules that causes suggest, in the SQL of clusters and of other versions of PostgreSQL and MySQL."""

import pytest

from conversions import CONVERSIONS, check_conversions
from database_servers import VERSIONS, server_of


def check_against_sqlite(lab, server, as_source=(), as_target=()):
    """SQLite has the least SQL of its own, and so leaves the most to the server. The lists are what has no rule."""
    check_conversions(lab, server.database(), lab.database("sqlite"), CONVERSIONS, "--timezone", "UTC",
                      without_rule=as_source)
    check_conversions(lab, lab.database("sqlite"), server.database(), CONVERSIONS, "--timezone", "UTC",
                      without_rule=as_target)


@pytest.mark.parametrize("version", VERSIONS)
def test_other_versions(lab, version):
    server = server_of(lab.servers, version)
    check_against_sqlite(lab, server, as_target=["twice_latin1"] if server.engine == "mysql" else [])


def test_trino(lab, running_clusters):
    misread = ["twice_cp1252", "twice_latin1", "kept_in_latin1"]
    check_against_sqlite(lab, lab.servers["trino"], misread, misread)


def check_hive_sql(lab, server):
    check_against_sqlite(lab, server, ["kept_in_latin1", "cut_from_milliseconds"],
                         ["twice_cp1252", "twice_latin1", "rounded_to_seconds"])


def test_spark(lab, running_clusters):
    check_hive_sql(lab, lab.servers["spark"])


def test_hive(lab, hive):
    check_hive_sql(lab, lab.servers[hive])
