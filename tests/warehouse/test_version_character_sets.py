"""MySQL has a character set that MariaDB lacks, GB 18030."""

import pytest

import test_character_sets as on_mariadb
from database_servers import MYSQL_9, ServersWith
from lab import Lab


@pytest.mark.parametrize("version", ["mysql-5.7", MYSQL_9])
def test_every_code_is_mapped_as_the_server_maps_it(servers, tmp_path, version):
    lab = Lab(ServersWith(servers, version), tmp_path)
    on_mariadb.compare_every_code(lab, ("gb18030", "sjis", "swe7", "tis620"))
    on_mariadb.test_a_query_does_not_hide_what_the_server_cannot_map(lab, "odbc")
