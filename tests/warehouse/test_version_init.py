"""init samples the rows, and reads the constraints, of other versions of PostgreSQL and MySQL."""

import pytest

import ods_thirty
from database_servers import MYSQL_9, VERSIONS, server_of
from test_init_ods import entries, every_table, propose, verdicts
from test_init_rules import check_generic, check_labels, check_shop


@pytest.mark.parametrize("version", VERSIONS)
def test_thirty_tables_pass_unedited_and_each_fault_is_found(lab, version):
    source, target = (server_of(lab.servers, version).database() for _ in "ab")
    ods_thirty.build(source, target)
    proposed = propose(lab, source, target, "--timezone", ods_thirty.ZONE)
    assert verdicts(lab) == every_table(("match", "none"))
    ods_thirty.plant_faults(target)
    expected = every_table(("differ", "critical"))
    if version == MYSQL_9:  # It has no MD5(), so the hashed column that holds this table's fault is not compared.
        assert "ignore_columns" in entries(proposed.out)["leads"] and "# CHECK" in entries(proposed.out)["leads"]
        expected["leads"] = ("match", "none")
    assert verdicts(lab) == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_proposed_rules_pass_on_a_copy_and_break_on_damage(lab, version):
    check_shop(lab, server_of(lab.servers, version).database(), lab.database("sqlite"))


@pytest.mark.parametrize("version", VERSIONS)
def test_labels_survive_the_config_or_are_left_out(lab, version):
    check_labels(lab, server_of(lab.servers, version).database(), lab.database("sqlite"))


def test_postgresql_9_5_gives_its_constraints_to_the_generic_dialect(lab):
    check_generic(lab, server_of(lab.servers, "postgresql-9.5").database(), lab.database("sqlite"))
