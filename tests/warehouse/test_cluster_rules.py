"""Rules on each cluster, and on other versions of PostgreSQL and MySQL."""

import pytest

import rule_cases
from database_servers import VERSIONS, server_of
from rule_values import check_edge_values


def check_every_rule(lab, cluster, ways):
    databases = rule_cases.load_pair(lab.database("mysql"), lab.database(cluster))
    for settings in ways:
        rule_cases.configure(lab, databases, f'level = "L3"; {settings}')
        rule_cases.check_outcome(lab.run())

    # Too large to fetch: the counts are the cluster's own.
    rule_cases.configure(lab, databases, 'level = "L1"; max_stream_rows = 2;')
    alone = rule_cases.rules_of(lab.run("--tables", "alone").table)
    found = {name: (rule["failing"], sorted(int(key["id"]) for key in rule["keys"])) for name, rule in alone.items()}
    assert found == {name: (failing, [] if name.startswith(("unique", "references")) else ids)
                     for name, (failing, ids) in rule_cases.FAILURES.items()}
    assert lab.call("validate").code == 0
    lab.replace_in_config("^1[0-9]{10}$", "^(?=1)")
    assert "would pass max_stream_rows" in lab.run("--tables", "alone").failure


def test_every_rule_on_trino(lab, running_clusters):
    check_every_rule(lab, "trino", ['method = "stream";', ""])


def test_every_rule_on_spark(lab, running_clusters):
    check_every_rule(lab, "spark", [])


def test_every_rule_on_hive(lab, hive):
    check_every_rule(lab, hive, [])


@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_a_cluster_counts_edge_values_as_the_stream_does(lab, running_clusters, cluster):
    check_edge_values(lab, lab.database("postgresql"), lab.database(cluster))


def test_hive_counts_edge_values_as_the_stream_does(lab, hive):
    check_edge_values(lab, lab.database("postgresql"), lab.database(hive))


@pytest.mark.parametrize("version", VERSIONS)
def test_other_versions_count_edge_values_as_the_stream_does(lab, version):
    server = server_of(lab.servers, version)
    check_edge_values(lab, server.database(), server.database())
