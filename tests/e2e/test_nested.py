"""Sets, arrays, composites and hstores on real servers. tests/unit/test_nested_values.c has the finer spellings."""

import pytest

from lab import DAY, MIXES, mix_settings

TYPES = """create type label as enum ('a', 'b c', 'it''s');
    create type pair as (n int, list int[]); create type wide as (list bigint[], "N" numeric);
    create domain list as int[];"""
WITH_HSTORE = TYPES + """create extension hstore;
    create type mixed as (at timestamptz, ok boolean, raw bytea, doc jsonb, tags hstore, note text);"""
SET = "set('a', 'b c', 'it''s')"
MIXED = r"""row('2026-12-24 10:00+08', true, '\x00ff', '{"k": [1, "]={"]}', 'k=>"a\"b"', 'x, "y" \')::mixed"""


def quoted(text):
    return "null" if text is None else "'" + text.replace("'", "''") + "'"


def load(lab, engines, tables, own_types=TYPES):
    """`tables` has, by name, both sides' types and then each row's two values."""
    databases = [lab.database(engine, own_types if engine == "postgresql" else "") for engine in engines]
    for side, database in enumerate(databases):
        database.sql("".join(
            f"create table {name} (id int primary key, v {types[side]}); insert into {name} values "
            + ", ".join(f"({number}, {quoted(row[side])})" for number, row in enumerate(rows)) + ";"
            for name, (types, *rows) in tables.items()))
    return databases


def configure(lab, sides, names, settings="", **connections):
    lab.configure(*sides, ", ".join(f'{{ name = "{name}"; }}' for name in names),
                  defaults=f'level = "L3"; {settings}', **connections)


def changed(outcome):
    assert [table["error"] for table in outcome.json["tables"] if table["status"] == "error"] == []
    return {table["table"]: sorted(int(row["key"]["id"]) for row in table["differences"])
            for table in outcome.json["tables"] if table["status"] != "match"}


def check_every_way(lab, databases, names, expected, settings=""):
    ways = [(databases, {}), ([database.odbc for database in databases], {})]
    for sides, connections in ways + [(databases, mix_settings(mix)) for mix in MIXES]:
        configure(lab, sides, names, settings, **connections)
        outcome = lab.run()
        assert changed(outcome) == expected, (sides, connections)
        assert "not pushed down: hashing" not in outcome.out


def repair(lab, databases, names, settings=""):
    """What still differs afterwards. The script must have said so."""
    configure(lab, databases, names, settings)
    fixes = {name: lab.call("repair", name, "--date", DAY, "--format", "json").json for name in names}
    databases[1].sql("".join(fix["sql"] for fix in fixes.values()))
    left = changed(lab.run())
    assert {name: fix["unsafe"] for name, fix in fixes.items() if fix["unsafe"]} == {
        name: len(rows) for name, rows in left.items()}
    return left


@pytest.mark.parametrize("set_is_source", [True, False])
def test_a_set_against_an_array(lab, set_is_source):
    rows = [("a,it's", "{it's,a}"), ("", "{}"), (None, None), ("b c", '{"b c"}'),
            ("a,b c", "{a}"), ("", None), (None, "{}"), ("a", "{a,a}")]
    tables = {"texts": [(SET, "text[]"), *rows, ("a", "{A}")], "labels": [(SET, "label[]"), *rows],
              "documents": [(SET, "jsonb"), ("a,b c", '["b c", "a"]'), ("", "[]"), ("a,it's", '["a"]')],
              "empty": [(SET, "text[]"), ("", None)]}
    order = 1 if set_is_source else -1
    databases = load(lab, ("mysql", "postgresql"), tables)[::order]
    expected = {"texts": [4, 5, 6, 7, 8], "labels": [4, 5, 6, 7], "documents": [2], "empty": [0]}
    check_every_way(lab, databases, tables, expected)
    query = "source_query" if set_is_source else "target_query"
    configure(lab, databases, ["texts"], f'key = ["id"]; {query} = "select * from texts";')
    assert changed(lab.run()) == {"texts": expected["texts"]}
    assert repair(lab, databases, tables) == ({} if set_is_source else {"texts": [7, 8], "labels": [7]})


def test_a_set_as_the_key(lab):
    source = lab.database("mysql", f"create table t (k {SET} primary key, v int); "
                                   "insert into t values ('', 1), ('a,b c', 2), ('a', 3)")
    target = lab.database("postgresql", "create table t (k text[] primary key, v int); "
                                        """insert into t values ('{}', 0), ('{"b c",a}', 0), ('{x}', 3)""")
    configure(lab, (source, target), ["t"])
    assert lab.run().counts == [1, 1, 2]
    assert repair(lab, (source, target), ["t"]) == {}


def test_sets_whose_labels_are_in_another_order(lab):
    source, target = lab.pair("k set('a', 'b', 'c') primary key, v set('x', 'y')",
                              "values ('a,b', 'x,y'), ('a,c', 'x,y'), ('b,c', 'x,y')",
                              "values ('a,b', 'x,y'), ('a,c', 'x'), ('a,b,c', 'x,y')",
                              "k set('c', 'b', 'a') primary key, v set('y', 'x')", engine="mysql")
    for connections in [{}, *map(mix_settings, MIXES)]:
        configure(lab, (source, target), ["t"], **connections)
        assert lab.run().counts == [1, 1, 1], connections
    assert repair(lab, (source, target), ["t"]) == {}


def test_repair_spells_a_nested_value_like_the_others_in_its_text_column(lab):
    tables = {"lists": [("text[]", "text"), ("{a}", "{a}"), ('{a,"b c",NULL,"NULL",""}', None)],
              "documents": [("text[]", "text"), ("{a}", '["a"]'), ("{b}", None)],
              "composites": [("pair", "text"), ("(1,)", "(1,)"), ('(2,"{3,4}")', None)],
              "maps": [("hstore", "text"), ("a=>1", '"a"=>"1"'), ("b=>2", None)]}
    databases = load(lab, ("postgresql",) * 2, tables, WITH_HSTORE)
    assert repair(lab, databases, tables) == {}
    assert [databases[1].sql(f"select v from {name} where id = 1")[0][0] for name in tables] == [
        '{a,"b c",NULL,"NULL",""}', '["b"]', '(2,"{3,4}")', '"b"=>"2"']


def test_an_arrays_bounds(lab):
    rows = [("[0:1]={5,6}", "[0:1]={5,6}"), ("[1:2]={5,6}", "{5,6}"), ("{}", "{}"), (None, None),
            ("[0:1]={5,6}", "{5,6}"), ("{5,6}", "[2:3]={5,6}"), ("[1:1][-1:0]={{5,6}}", "{{5,6}}"),
            ("[10:10]={5}", "[11:11]={5}")]
    tables = {
        "alike": [("int[]", "int[]"), *rows], "wider": [("list", "numeric[]"), *rows],
        "inside": [("pair", "pair"), ('(1,"[0:0]={5}")',) * 2, ('(1,"[0:0]={5}")', "(1,{5})")],
        "reordered": [("pair", "wide"), ('(1,"[0:0]={5}")', '("[0:0]={5}",1.0)'), ('(1,"[0:0]={5}")', "({5},1)")],
        "deeper": [("pair[]", "pair[]"), ('{"(1,[0:0]={5})"}', '{"(1,{5})"}')],
        "documents": [("int[]", "jsonb"), ("{5,6}", "[5, 6]"), ("[0:1]={5,6}", "[5, 6]")],
        "vectors": [("int2vector", "smallint[]"), ("5 6", "[0:1]={5,6}"), ("5 6", "{5,6}"), ("5 6", "[2:3]={5,6}")]}
    databases = load(lab, ("postgresql",) * 2, tables)
    check_every_way(lab, databases, tables, {"alike": [4, 5, 6, 7], "wider": [4, 5, 6, 7], "inside": [1],
                                             "reordered": [1], "deeper": [0], "documents": [1], "vectors": [2]})
    configure(lab, databases, ["inside"])
    assert "[0:0]={5}" in str(lab.run().table["differences"])
    assert repair(lab, databases, tables) == {"documents": [1]}
    configure(lab, databases[:1] * 2, ["alike", "inside"], **mix_settings("target"))
    assert lab.run("--verbose").uncleared_buckets == {"alike": 0, "inside": 0}


def test_a_checksum_does_not_pair_fields_by_position(lab):
    databases = [lab.database("postgresql", f"""create type two as ({fields});
        create table t (id int primary key, v two); insert into t values (1, '("[0:0]={{5}}",{{6}})')""")
                 for fields in ("a int[], b int[]", "b int[], a int[]")]
    check_every_way(lab, databases, ["t"], {"t": [1]})


OWN_TEXT = {
    "texts": r"""array['a', 'b c', null, 'NULL', '', '"\', E'\n{,}', 'é😀']""",
    "grid": "'[0:1][2:3]={{1.50,NaN},{null,-1e30}}'::numeric[]",
    "floats": "array[0.1, 1e300, '-infinity']::float8[]",
    "instants": "array['2026-12-24 10:00:00.12+08', 'infinity']::timestamptz[]",
    "stamps": "array['2026-12-24 10:00:00.12']::timestamp[]",
    "flags": "array[true, false]",
    "bytes": r"array['\x00ff', '']::bytea[]",
    "ids": "array['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid]",
    "boxes": "array[box '(1,1),(0,0)', null, box '(3,3),(2,2)']",
    "labels": "array['b c', 'it''s']::label[]",
    "vector": "'1 2'::oidvector",
    "composite": MIXED,
    "composites": f"array[{MIXED}, null]",
    "square": "array[[row(1, '{5}')::pair], [row(null, '[0:0]={5}')::pair]]",
    "map": r"""'b=>NULL, a=>"x\"y", "c,d"=>"=>"'::hstore""",
    "no_pairs": "''::hstore",
    "maps": "array['a=>1', '']::hstore[]",
}
HAVE_BOUNDS = ["grid", "square"]
HOLD_JSON = ["composite", "composites"]


@pytest.mark.parametrize("text_is_source", [True, False])
def test_text_that_postgresql_wrote(lab, text_is_source):
    """Row 1 has PostgreSQL's text for each value, and row 2 has JSON. Row 3 is missing, and is repaired."""
    names = [name for name in OWN_TEXT if not (text_is_source and name in HOLD_JSON)]
    typed, text = (lab.database("postgresql", WITH_HSTORE) for _ in "ab")
    typed.sql(f"create table t as select id, {', '.join(f'{value} {name}' for name, value in OWN_TEXT.items())} "
              "from generate_series(1, 3) id")
    own = ", ".join(f"{value}::text {name}" for name, value in OWN_TEXT.items())
    json = ", ".join(f"{value}::text" if name in HAVE_BOUNDS else f"to_json({value})::text"
                     for name, value in OWN_TEXT.items())
    text.sql(f"create table t as select 1 id, {own} union all select 2, {json} union all select 3, {own}")
    databases = (text, typed) if text_is_source else (typed, text)
    check_every_way(lab, databases, ["t"], {}, 'key = ["id"]; strict = true;')
    databases[1].sql(f"update t set {', '.join(f'{name} = null' for name in names)} where id = 3")
    assert repair(lab, databases, ["t"], 'key = ["id"]; strict = true;') == {}


def test_each_member_must_fit_the_target(lab):
    tables = {
        "numbers": [("numeric[]", "numeric(3,1)[]"), ("{1.5,null}", "{}"), ("{1.55}", "{}"), ("{100}", "{}")],
        "texts": [("text[]", "varchar(2)[]"), ('{"",null,ab}', "{}"), ("{abc}", "{}")],
        "lists": [("jsonb", "int[]"), ("[[1.0], [2]]", "{}"), ("[[1], [2, 3]]", "{}"), ('["x"]', "{}"), ("{}", "{}")],
        "maps": [("jsonb", "hstore"), ('{"a": "\\""}', ""), ('{"a": [1]}', "")],
        "empty": [("hstore", "text"), ("", "a=>1")]}
    databases = load(lab, ("postgresql",) * 2, tables, WITH_HSTORE)
    assert repair(lab, databases, tables) == {"numbers": [1, 2], "texts": [1], "lists": [1, 2, 3], "maps": [1]}
    assert databases[1].sql("select v from texts where id = 0") == [(["", None, "ab"],)]
    assert databases[1].sql("select v from empty") == [("{}",)]
