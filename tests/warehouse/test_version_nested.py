"""An array's bounds on the oldest PostgreSQL, and sets on the oldest MySQL."""

import test_nested
from database_servers import MYSQL_VERSIONS, POSTGRESQL_VERSIONS, ServersWith


def test_an_arrays_bounds(lab):
    lab.servers = ServersWith(lab.servers, POSTGRESQL_VERSIONS[0])
    test_nested.test_an_arrays_bounds(lab)


def test_an_array_against_a_set(lab):
    lab.servers = ServersWith(lab.servers, MYSQL_VERSIONS[0])
    test_nested.test_a_set_against_an_array(lab, set_is_source=False)
