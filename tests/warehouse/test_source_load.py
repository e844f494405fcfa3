"""What a check against a cluster costs the production source."""

import pytest

from servers import rows_read_from

ROWS = 30_000
CHANGED = range(1500, ROWS, 3000)
NUMBERS = {
    "trino": f"select a * 100 + b i from unnest(sequence(0, {ROWS // 100 - 1})) x (a), unnest(sequence(0, 99)) y (b)",
    "spark": f"select id i from range({ROWS})",
    "hive": f"select i from (select posexplode(split(space({ROWS - 1}), ' ')) as (i, unused)) s",
}


def check_source_is_scanned_once(lab, cluster):
    source = lab.database("mysql", f"""create table t (id int primary key, shop int, amount decimal(12,2));
        insert into t select seq, seq % 7, seq * 0.25 from seq_0_to_{ROWS - 1}; analyze table t""")
    target = lab.database(cluster, f"""create table t as select cast(i as int) id, cast(i % 7 as int) shop,
        cast(i * 0.25 + if(i % 3000 = 1500, 1, 0) as decimal(12,2)) amount
        from ({NUMBERS[lab.servers[cluster].engine]}) n""")
    lab.configure(source, target, '{ name = "t"; level = "L3"; sums = ["amount"]; group_by = ["shop"]; }')
    outcome, rows_read = rows_read_from(source, "t", lab.run)
    assert (outcome.table["method"], outcome.changed) == ("mixed", dict.fromkeys(CHANGED, ["amount"]))
    assert rows_read == ROWS + len(CHANGED)


@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_the_source_is_scanned_once_plus_lookups(lab, running_clusters, cluster):
    check_source_is_scanned_once(lab, cluster)


def test_the_source_of_hive_is_scanned_once_plus_lookups(lab, hive):
    check_source_is_scanned_once(lab, hive)
