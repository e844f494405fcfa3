"""Each version of MySQL has its own character sets, such as GB 18030, and its own tables for them."""

import pytest

import test_character_sets as on_mariadb
from database_servers import MYSQL_VERSIONS, ServersWith
from lab import Lab


@pytest.mark.parametrize("version", MYSQL_VERSIONS)
def test_every_code_is_mapped_as_the_server_maps_it(servers, tmp_path, version):
    lab = Lab(ServersWith(servers, version), tmp_path)
    on_mariadb.test_every_code_is_compared_and_repaired_as_the_server_maps_it(lab)
    on_mariadb.test_a_query_does_not_hide_what_the_server_cannot_map(lab, "odbc")
