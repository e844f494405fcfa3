"""init reads the constraints of other versions of PostgreSQL and MySQL."""

import pytest

from database_servers import VERSIONS, server_of
from test_init_rules import check_generic, check_labels, check_shop


@pytest.mark.parametrize("version", VERSIONS)
def test_proposed_rules_pass_on_a_copy_and_break_on_damage(lab, version):
    check_shop(lab, server_of(lab.servers, version).database(), lab.database("sqlite"))


@pytest.mark.parametrize("version", VERSIONS)
def test_labels_survive_the_config_or_are_left_out(lab, version):
    check_labels(lab, server_of(lab.servers, version).database(), lab.database("sqlite"))


def test_postgresql_9_5_gives_its_constraints_to_the_generic_dialect(lab):
    check_generic(lab, server_of(lab.servers, "postgresql-9.5").database(), lab.database("sqlite"))
