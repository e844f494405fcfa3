"""When two values are equal, for every type that Trino and Spark have."""

import pytest

from every_type import check_every_type_clears, load_every_type
from value_pairs import KEYS, METHOD_USED, create, load_keyed, load_pair

pytestmark = pytest.mark.usefixtures("running_clusters")


@pytest.mark.parametrize("method", METHOD_USED)
@pytest.mark.parametrize("group", ["scalars", "text"])
@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_scalars(lab, once, cluster, engine, group, method):
    source, target, different = once(load_pair, group, engine, cluster)
    outcome = lab.diff(source, target, "--key", "id", "--method", method)
    assert outcome.changed == different
    assert group == "text" or outcome.table["method"] == METHOD_USED[method]


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_equal_tables_of_every_type_clear_every_bucket(lab, once, cluster, engine):
    check_every_type_clears(lab, [once(load_every_type, where, "text", True) for where in (engine, cluster)])


# By engine: the types, then rows of an array, a map and a struct. The second row only respells the first.
NESTED = {
    "postgresql": (["numeric[]", "jsonb", "part"], [
        ["'{1.5, null}'", """'{"a": "x,\\"y", "b": null}'""",
         "(0.1, '2026-12-24 00:00:00.000001Z', '\\x00ff', '{}')"]]),
    "trino": (["array(decimal(4,2))", "map(varchar, varchar)",
               "row(f real, at timestamp(6) with time zone, y varbinary, days array(date))"], [
        ["array[1.5, null]", """map(array['a', 'b'], array['x,"y', null])""",
         "row(real '0.1', timestamp '2026-12-24 00:00:00.000001 UTC', x'00ff', array[])"],
        ["array[1.50, null]", """map(array['b', 'a'], array[null, 'x,"y'])""",
         "row(real '0.1', timestamp '2026-12-24 08:00:00.000001 Asia/Shanghai', x'00ff', array[])"],
        ["array[null, 1.5]", """map(array['a'], array['x,"y'])""",
         "row(real '0.1', timestamp '2026-12-24 00:00:00.000002 UTC', x'00ff', array[])"]]),
    "spark": (["array<decimal(4,2)>", "map<string,string>", "struct<f:float,at:timestamp,y:binary,days:array<date>>"], [
        ["array(1.5, null)", """map('a', 'x,"y', 'b', null)""",
         "named_struct('f', 0.1f, 'at', timestamp '2026-12-24 00:00:00.000001', 'y', x'00ff', 'days', array())"],
        ["array(1.50, null)", """map('b', null, 'a', 'x,"y')""",
         "named_struct('f', 0.1f, 'at', timestamp '2026-12-24 08:00:00.000001+08', 'y', x'00ff', 'days', array())"],
        ["array(null, 1.5)", """map('a', 'x,"y')""",
         "named_struct('f', 0.1f, 'at', timestamp '2026-12-24 00:00:00.000002', 'y', x'00ff', 'days', array())"]]),
}


def load_nested(servers, engine, damaged):
    """Row 0 is all NULL. A damaged table respells row 1, and changes one column in each of the next three."""
    types, (plain, *others) = NESTED[engine]
    rows = [[], plain, plain, plain, plain]
    if damaged:
        rows[1:] = [others[0]] + [plain[:i] + [others[1][i]] + plain[i + 1:] for i in range(3)]
    if engine == "postgresql":
        servers[engine].sql("template1", "create type part as (f real, at timestamptz, y bytea, days date[])")
    elif engine == "trino":
        rows = [[f"cast({value} as {kind})" for value, kind in zip(row, types)] for row in rows]
    return create(servers, engine, dict(zip("ams", types)), [dict(zip("ams", row)) for row in rows])


@pytest.mark.parametrize("method", ["stream", "pushdown"])
@pytest.mark.parametrize("engine, cluster", [("postgresql", "trino"), ("postgresql", "spark"), ("trino", "spark"),
                                             ("trino", "trino"), ("spark", "spark")])
def test_arrays_maps_and_structs(lab, once, engine, cluster, method):
    outcome = lab.diff(once(load_nested, engine, False), once(load_nested, cluster, True), "--key", "id",
                       "--method", method)
    assert outcome.changed == {2: ["a"], 3: ["m"], 4: ["s"]}
    assert engine != cluster or outcome.table["method"] == method


@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_a_row_is_found_again_by_a_key_of_any_type(lab, servers, cluster):
    outcome = lab.diff(load_keyed(servers, "postgresql", "1"), load_keyed(servers, cluster, "2"),
                       "--key", ",".join(KEYS), "--method", "stream")
    assert [row["columns"] for row in outcome.table["differences"]] == [{"v": {"source": "1", "target": "2"}}]


@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_a_table_of_three_hundred_columns_is_hashed_in_the_cluster(lab, servers, cluster):
    columns = {f"c{number}": "int" if number % 2 else "varchar(9)" for number in range(300)}
    row = {name: "1" if kind == "int" else "'x'" for name, kind in columns.items()}
    outcome = lab.diff(create(servers, "postgresql", columns, [row, row]),
                       create(servers, cluster, columns, [row, {**row, "c299": "2"}]), "--key", "id")
    assert (outcome.table["method"], outcome.changed) == ("mixed", {1: ["c299"]})


def test_a_hundred_floats_are_hashed_on_trino(lab, servers):
    row = {f"c{number}": "1.5" for number in range(100)}
    outcome = lab.diff(create(servers, "postgresql", dict.fromkeys(row, "float8"), [row, row]),
                       create(servers, "trino", dict.fromkeys(row, "double"), [row, {**row, "c0": "2.5"}]),
                       "--key", "id")
    assert (outcome.table["method"], outcome.changed) == ("mixed", {1: ["c0"]})


@pytest.mark.parametrize("cluster", ["trino", "spark"])
def test_a_cluster_that_is_streamed_clears_every_bucket_of_its_own_engine(lab, once, cluster):
    table = once(load_every_type, cluster, "text", True)
    outcome = lab.diff(table, table, "--key", "id", "--source-method", "stream", "-v")
    assert (outcome.table["method"], outcome.uncleared_buckets) == ("mixed", {"t": 0})
