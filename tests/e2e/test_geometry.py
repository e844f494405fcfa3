"""Geometries across engines. The parsers are tested in tests/unit/test_geometry.c."""

import pytest

from lab import DAY, MIXES, mix_settings

TRIANGLE = "POLYGON((0 0,0 9,9 9,0 0))"
WITH_HOLE = "POLYGON((0 0,0 9,9 9,0 0),(1 2,1 3,2 3,1 2))"

# PostGIS is too large to install for a test. This type has its name and delimiter, and is given what PostGIS 3.3 wrote.
LIKE_POSTGIS = """create type geometry;
    create function geometry_in(cstring) returns geometry as 'textin' language internal strict;
    create function geometry_out(geometry) returns cstring as 'textout' language internal strict;
    create type geometry (input = geometry_in, output = geometry_out, like = text, delimiter = ':');"""
POINT_4326 = "0101000020E6100000000000000000F03F0000000000000040"
POINT_Z = "0101000080000000000000F03F00000000000000400000000000000840"
POINT_M = "0101000040000000000000F03F00000000000000400000000000000840"


def shape(text, srid=0):
    return f"st_geomfromtext('{text}', {srid})"


# A column on MariaDB and one on PostgreSQL, each with its type and a value; then a near miss on PostgreSQL.
COLUMNS = {
    "p": ("point", shape("POINT(0.1 -1e300)", 4326), "point", "'(0.1,-1e300)'", "'(0.10000000000000002,-1e300)'"),
    "l": ("linestring", shape("LINESTRING(0 0,1 2)"), "path", "'[(0,0),(1,2)]'", "'((0,0),(1,2))'"),
    "s": ("linestring", shape("LINESTRING(0 0,1 2)"), "lseg", "'[(0,0),(1,2)]'", "'[(0,0),(2,1)]'"),
    "a": ("polygon", shape(TRIANGLE), "polygon", "'((0,0),(0,9),(9,9))'", "'((0,0),(9,9),(0,9))'"),
    "b": ("geometry", shape("POLYGON((1 2,1 4,3 4,3 2,1 2))"), "box", "'(3,4),(1,2)'", "'(4,3),(2,1)'"),
    "g": ("point", shape("POINT(1 2)", 4326), "geometry", f"'{POINT_4326}'", f"'{POINT_4326.replace('E610', '110F')}'"),
    "w": ("polygon", shape(WITH_HOLE), "text", f"'{WITH_HOLE}'", f"'{TRIANGLE}'"),
    "y": ("multipoint", shape("MULTIPOINT(1 2)"), "bytea", f"'\\x0104000000010000000101000000{POINT_4326[18:]}'",
          f"'\\x0101000000{POINT_4326[18:]}'"),
    "t": ("text", "'(1,2)'", "point", "'(1,2)'", "'(2,1)'"),
}


def migrated(lab, key="primary key"):
    """Row 0 is equal, and each later row has a near miss in one column."""
    def table(side, rows):
        columns = ", ".join(f"{name} {column[2 * side]}" for name, column in COLUMNS.items())
        values = ", ".join(f"({number}, {', '.join(row)})" for number, row in enumerate(rows))
        return f"create table t (id int {key}, {columns}); insert into t values {values}"
    missed = [None, *COLUMNS]
    return (lab.database("mysql", table(0, [[column[1] for column in COLUMNS.values()]] * len(missed))),
            lab.database("postgresql", LIKE_POSTGIS + table(1, [
                [column[4 if name == miss else 3] for name, column in COLUMNS.items()] for miss in missed])))


def shown(outcome, column):
    return [[row["columns"][column][side] for side in ("source", "target")]
            for row in outcome.table["differences"] if column in row["columns"]]


@pytest.mark.parametrize("reach, method", [("url", "stream"), ("url", "pushdown"), ("odbc", "stream")])
def test_only_the_near_misses_differ_and_are_shown_as_wkt(lab, reach, method):
    outcome = lab.diff(*(getattr(side, reach) for side in migrated(lab)), "--method", method)
    assert outcome.changed == {number: [name] for number, name in enumerate(COLUMNS, 1)}
    assert shown(outcome, "p") == [["SRID=4326;POINT(0.1 -1e+300)", "POINT(0.10000000000000002 -1e+300)"]]
    assert shown(outcome, "g") == [["SRID=4326;POINT(1 2)", "SRID=3857;POINT(1 2)"]]
    assert shown(outcome, "y") == [["MULTIPOINT((1 2))", "POINT(1 2)"]]
    assert [note.split(":")[0] for note in outcome.table["notes"] if "SRID" in note] == list("plsab")


def test_every_format_shows_wkt(lab):
    source, target = lab.pair("id int primary key, v polygon", f"values (1, {shape(WITH_HOLE)})",
                              f"values (1, {shape(TRIANGLE)})", engine="mysql")
    terminal = lab.call("diff", source.url, target.url, "--csv", "rows.csv", "--html", "page.html").out
    for text in (terminal, (lab.folder / "rows.csv").read_text(), (lab.folder / "page.html").read_text()):
        assert "POLYGON((0 0,0 9,9 9,0 0)" in text and "(1 2,1 3,2 3,1 2)" in text


@pytest.mark.parametrize("key", ["primary key", ""], ids=["key", "no key"])
@pytest.mark.parametrize("backwards", [False, True])
def test_repair_writes_the_targets_own_form(lab, key, backwards):
    source, target = migrated(lab, key)[::-1 if backwards else 1]
    target.sql("update t set id = 99 where id = 0")
    lab.configure(source, target, '{ name = "t"; level = "L3"; }')
    fix = lab.call("repair", "t", "--date", DAY, "--format", "json").json
    target.sql(fix["sql"])
    # PostgreSQL's near miss for the multipoint is a point.
    assert ("multipoint cannot hold the source's y" in fix["sql"], fix["unsafe"]) == (backwards, int(backwards))
    assert sum(lab.run().counts) == int(backwards)


def test_postgresql_keeps_its_own_types_exact_and_repairs_them_without_a_key(lab):
    pairs = {"point": ["(1,2)", "(1,2.0000001)"], "lseg": ["[(0,0),(1,1)]", "[(1,1),(0,0)]"],
             "box": ["(2,1),(0,0)", "(1,2),(0,0)"], "path": ["((0,0),(1,1))", "[(0,0),(1,1),(0,0)]"],
             "polygon": ["((0,0),(0,1),(1,1))", "((0,0),(0,1),(1,1),(0,0))"], "line": ["{1,2,3}", "{2,4,6}"],
             "circle": ["<(0,0),1>", "<(5,5),1>"], "point[]": ['{"(1,2)"}', '{"(2,1)"}'],
             "geometry": [POINT_Z, POINT_M], "geometry[]": [f"{{{POINT_Z}:{POINT_M}}}", f"{{{POINT_Z}:{POINT_Z}}}"]}
    columns = ", ".join(f"c{number} {name}" for number, name in enumerate(pairs))

    def table(rows):
        inserts = [f"insert into t (id, c{number}) values ({row}, '{values[which]}')"
                   for number, values in enumerate(pairs.values()) for row, which in rows]
        return lab.database("postgresql", f"{LIKE_POSTGIS} create table t (id int, {columns}); {';'.join(inserts)}")
    source, target = table([(0, 0), (1, 1), (2, 0), (2, 1)]), table([(0, 0), (0, 1), (1, 0), (1, 1)])
    lab.configure(source, target, '{ name = "t"; level = "L3"; }')
    assert lab.run().counts == [2 * len(pairs), 2 * len(pairs), 0]
    target.sql(lab.call("repair", "t", "--date", DAY).out)
    everything = "select t::text from t order by 1"
    assert target.sql(everything) == source.sql(everything)


def test_a_geometry_as_a_key_a_group_and_under_rules(lab):
    source = lab.database("mysql", """create table t (p point, n int);
        insert into t values (point(1, 2), 1), (point(2, 1), 2), (point(3, 3), 3)""")
    target = lab.database("postgresql", """create table t (p point, n int);
        insert into t values ('(1,2)', 1), ('(2,1)', 5), ('(4,4)', 3)""")
    rules = """rules = ({ check = "values"; column = "p"; values = ["POINT(1 2)", "(2,1)"]; },
                        { check = "pattern"; column = "p"; pattern = "^POINT.[12] "; });"""
    lab.configure(source, target,
                  f'{{ name = "t"; level = "L3"; key = ["p"]; sums = ["n"]; group_by = ["p"]; {rules} }}')
    result = lab.run().table
    assert {row["kind"]: row["key"]["p"] for row in result["differences"]} == {
        "missing": "POINT(3 3)", "extra": "POINT(4 4)", "changed": "POINT(2 1)"}
    assert {"p": "POINT(2 1)"} in [metric["group"] for metric in result["metrics"]]
    assert [rule["failing"] for rule in result["rules"]] == [1, 1]
    target.sql(lab.call("repair", "t", "--date", DAY).out)
    assert lab.run().counts == [0, 0, 0]


@pytest.mark.parametrize("source, target, mixes", [
    (("mysql", "polygon", shape(WITH_HOLE, 4326)), ("postgresql", "text", f"'SRID=4326;{WITH_HOLE}'"), ["target"]),
    (("postgresql", "point", "'(1,2)'"), ("mysql", "text", "'(1,2)'"), ["target"]),
    (("mysql", "point", "point(1, 2)"), ("mysql", "point", "point(1, 2)"), ["pushdown"]),
    (("postgresql", "geometry", f"'{POINT_Z}'"), ("postgresql", "geometry", f"'{POINT_Z}'"), MIXES)])
def test_equal_geometries_clear_their_buckets(lab, source, target, mixes):
    sides = [lab.database(engine, LIKE_POSTGIS * (engine == "postgresql")
                          + f"create table t (id int primary key, v {name}); insert into t values (1, {value})")
             for engine, name, value in (source, target)]
    for mix in mixes:
        lab.configure(*sides, '{ name = "t"; level = "L3"; }', **mix_settings(mix))
        outcome = lab.run("--verbose")
        assert (outcome.code, outcome.uncleared_buckets) == (0, {"t": 0}), outcome


@pytest.mark.parametrize("reach", ["url", "odbc"])
def test_a_geometry_from_a_query(lab, reach):
    source = lab.database("mysql", "create table t (id int, x double); insert into t values (1, 1.5), (2, 2.5)")
    target = lab.database("sqlite", "create table t (id int, v text); "
                                    "insert into t values (1, 'POINT (1.5 7)'), (2, 'POINT (7 2.5)')")
    lab.configure(getattr(source, reach), target,
                  '{ name = "t"; level = "L3"; key = ["id"]; source_query = "select id, point(x, 7) v from t"; }')
    assert shown(lab.run(), "v") == [["POINT(2.5 7)", "POINT (7 2.5)"]]
