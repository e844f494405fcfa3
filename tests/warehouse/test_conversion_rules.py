"""The rules that causes suggest, in the SQL of clusters and of other versions of PostgreSQL and MySQL."""

import pytest

from conversions import CONVERSIONS, check_conversions
from database_servers import MYSQL_9, server_of

EPOCHS = {name: each for name, each in CONVERSIONS.items() if each.code == "epoch_time"}


def check_server(lab, server, as_source=(), as_target=(), of_epochs=()):
    """SQLite has the least SQL of its own, and so leaves the most to the server. The lists are what has no rule."""
    for sides, conversions, without_rule in (((server.database(), lab.database("sqlite")), CONVERSIONS, as_source),
                                             ((lab.database("sqlite"), server.database()), CONVERSIONS, as_target),
                                             ((server.database(), lab.database("postgresql")), EPOCHS, of_epochs)):
        check_conversions(lab, *sides, conversions, "--timezone", "UTC", without_rule=without_rule)


@pytest.mark.parametrize("version", ["postgresql-9.6", "mysql-5.7", MYSQL_9])
def test_other_versions(lab, version):
    server = server_of(lab.servers, version)
    check_server(lab, server, as_target=["twice_latin1"] if server.engine == "mysql" else [])


def test_trino(lab, running_clusters):
    misread = ["twice_cp1252", "twice_latin1", "kept_in_latin1"]
    check_server(lab, lab.servers["trino"], misread, misread)


def test_hive(lab, hive):
    if hive != "hive-3.1":
        pytest.skip("the SQL is the same, and later versions take much longer over it")
    check_server(lab, lab.servers[hive], ["kept_in_latin1"], ["twice_cp1252", "twice_latin1"],
                 of_epochs=["cut_from_milliseconds"])
