"""The rules that causes suggest, in the SQL of clusters and of other versions of PostgreSQL and MySQL."""

import pytest

from conversions import CONVERSIONS, check_conversions
from database_servers import MYSQL_9, server_of

EPOCHS = {name: each for name, each in CONVERSIONS.items() if each.code == "epoch_time"}


def check_as_source(lab, server, without_rule=(), epochs_without_rule=()):
    """SQLite has the least SQL of its own, and so leaves the most to the server. But it needs no rule for an epoch."""
    for target, conversions, unknown in (("sqlite", CONVERSIONS, without_rule),
                                         ("postgresql", EPOCHS, epochs_without_rule)):
        check_conversions(lab, server.database(), lab.database(target), conversions, "--timezone", "UTC",
                          without_rule=unknown)


@pytest.mark.parametrize("version", ["postgresql-9.6", "mysql-5.7", MYSQL_9])
def test_other_versions(lab, version):
    check_as_source(lab, server_of(lab.servers, version))


def test_trino(lab, running_clusters):
    check_as_source(lab, lab.servers["trino"], ["twice_cp1252", "twice_latin1", "kept_in_latin1"])


def test_hive(lab, hive):
    if hive != "hive-3.1":
        pytest.skip("the SQL is the same, and later versions take much longer over it")
    check_as_source(lab, lab.servers[hive], ["kept_in_latin1"], ["cut_from_milliseconds"])
