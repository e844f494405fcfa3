"""When two values are equal, for every type and kind of table that Hive has."""

import pytest

from every_type import check_every_type_clears, load_every_type
from hive_server import INSTANT, STORAGE
from value_pairs import KEYS, METHOD_USED, create, load_keyed, load_pair


@pytest.mark.parametrize("method", METHOD_USED)
@pytest.mark.parametrize("engine, storage, group", [
    ("postgresql", "text", "scalars"), ("mysql", "text", "scalars"), ("postgresql", "orc", "scalars"),
    ("mysql", "parquet", "scalars"), ("postgresql", "orc", "text")])
def test_scalars(lab, once, hive, engine, storage, group, method):
    source, target, different = once(load_pair, group, engine, hive, storage)
    outcome = lab.diff(source, target, "--key", "id", "--method", method)
    assert outcome.changed == different
    assert group == "text" or outcome.table["method"] == METHOD_USED[method]


def test_a_row_is_found_again_by_a_key_of_any_type(lab, servers, hive):
    outcome = lab.diff(load_keyed(servers, "postgresql", "1"), load_keyed(servers, hive, "2"),
                       "--key", ",".join(KEYS), "--method", "stream")
    assert [row["columns"] for row in outcome.table["differences"]] == [{"v": {"source": "1", "target": "2"}}]


def test_a_table_of_three_hundred_columns_is_hashed_in_the_cluster(lab, servers, hive):
    kinds = [("int", "int", "1"), ("varchar(9)", "string", "'x'"), ("numeric(9,2)", "decimal(9,2)", "1.5"),
             ("float8", "double", "2.5"), ("timestamp", "timestamp", "'2026-12-24 10:00:00.5'")]
    sources, targets, row = ({f"c{number}": kinds[number % 5][part] for number in range(300)} for part in range(3))
    outcome = lab.diff(create(servers, "postgresql", sources, [row, row]),
                       create(servers, hive, targets, [row, {**row, "c298": "2"}], "orc"), "--key", "id")
    assert (outcome.table["method"], outcome.changed) == ("mixed", {1: ["c298"]})


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
@pytest.mark.parametrize("storage", STORAGE)
def test_equal_tables_of_every_type_clear_every_bucket(lab, once, hive, storage, engine):
    check_every_type_clears(lab, [once(load_every_type, where, storage, storage == "text") for where in (engine, hive)])


def test_no_bucket_clears_on_a_text_that_hive_rounded(lab, hive):
    """Each pair is a table, since one difference would have its whole bucket read."""
    pairs = {"fixed": ("decimal(38,25)", "0.123456789012345679", "decimal(38,25)", "0.1234567890123456789012345"),
             "trimmed": ("numeric", "0", "decimal(38,25)", "0.0000000000000000000000001"),
             "floated": ("numeric", "0.000001234567890123", "double", "1.2345678901234567e-6")}
    source, target = (lab.database(where, ";\n".join(
        f"create table {name} as select 1 id, cast('{pair[side + 1]}' as {pair[side]}) v"
        for name, pair in pairs.items())) for where, side in (("postgresql", 0), (hive, 2)))
    assert {table["table"]: (table["method"], table["rows"]["changed"]) for table in
            lab.diff(source, target, "--key", "id").json["tables"]} == dict.fromkeys(pairs, ("mixed", 1))


def test_a_sum_that_hive_would_round_is_exact(lab, servers, hive):
    """Seven buckets hold several rows each, whose sum has more than 38 digits."""
    value = "9" * 20 + "." + "0" * 17 + "1"
    sides = [create(servers, where, {"v": "decimal(38,18)"}, [{"v": f"'{value}'"}] * 30, "orc")
             for where in ("postgresql", hive)]
    lab.configure(*sides, '{ name = "t"; level = "L2"; key = ["id"]; sums = ["v"]; method = "pushdown"; }')
    outcome = lab.run()
    total = "2" + "9" * 19 + "70." + "0" * 16 + "3"
    assert (outcome.table["method"], outcome.metric("sum:v")) == ("pushdown", [total, total])


# A column's type on PostgreSQL, its value there and on Hive, and another value on Hive.
NESTED = {
    "numbers": ("numeric[]", "'{12.25, null}'", "array(12.25BD, null)",
                "array(null, 12.25BD)"),
    "texts": ("text[]", r"""array['a,"b]:', E'\\\n😀']""", r"""array('a,"b]:', '\\\n😀')""",
              r"""array('a,"b]:', '\\n😀')"""),
    "by_number": ("jsonb", """'{"1": "a", "-2": null}'""", "map(-2, null, 1, 'a')",
                  "map(2, null, 1, 'a')"),
    "by_day": ("jsonb", """'{"2026-12-24": [0.1]}'""",
               "map(date '2026-12-24', array(0.1D))", "map(date '2026-12-25', array(0.1D))"),
    "blobs": ("bytea[]", r"""array['\xff00'::bytea, '\x22']""", "array(unhex('ff00'), unhex('22'))",
              "array(unhex('fe00'), unhex('22'))"),
    "parts": ("hive_part", r"(0.1, '2026-12-24 00:00:00.000001', '\x80', array['\x81'::bytea])",
              "named_struct('f', float(0.1), 'wall', timestamp '2026-12-24 00:00:00.000001', 'y', unhex('80'), "
              "'z', array(unhex('81')))",
              "named_struct('f', float(0.1), 'wall', timestamp '2026-12-24 00:00:00.000001', 'y', unhex('80'), "
              "'z', array(unhex('82')))"),
    "instants": ("timestamptz[]", """'{"2024-11-03 07:30:00.5Z"}'""",
                 f"array(cast('2024-11-03 07:30:00.5 UTC' as {INSTANT}))",
                 f"array(cast('2024-11-03 05:30:00.5 UTC' as {INSTANT}))"),
}


@pytest.mark.parametrize("storage", ["text", "orc", "parquet"])
def test_arrays_maps_and_structs(lab, hive, storage):
    """Row -1 is all NULL, and each other row changes one column. Only text can hold an instant."""
    chosen = {name: each for name, each in NESTED.items() if name != "instants" or storage == "text"}
    source = lab.database("postgresql", f"""
        create type hive_part as (f real, wall timestamp, y bytea, z bytea[]);
        create table t (id int, {", ".join(f"{name} {each[0]}" for name, each in chosen.items())});
        insert into t select generate_series(0, {len(chosen) - 1}),
                             {", ".join(f"{each[1]}::{each[0]}" for each in chosen.values())};
        insert into t (id) values (-1)""")
    values = [f"if(id < 0, null, if(id = {row}, {other}, {same})) {name}"
              for row, (name, (_, _, same, other)) in enumerate(chosen.items())]
    target = lab.database(hive, f"""set time zone local;
        create table t {STORAGE[storage]} as select id, {", ".join(values)}
        from (select explode(array{tuple(range(-1, len(chosen)))}) id) n""")
    assert lab.diff(source, target, "--key", "id").changed == {row: [name] for row, name in enumerate(chosen)}


def test_an_array_that_hive_cannot_send_whole_is_an_error(lab, hive):
    source = lab.database("postgresql", "create table t as select 1 id, array_fill('\\xff'::bytea, '{257}') v")
    elements = ", ".join(["unhex('ff')"] * 257)
    target = lab.database(hive, f"create table t stored as orc as select 1 id, array({elements}) v")
    assert "more than 256 elements" in lab.diff(source, target, "--key", "id").failure
