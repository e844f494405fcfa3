"""Whatever can be compared between two like columns of PostgreSQL can be repaired."""

import json
from collections import Counter

import pytest

from lab import DAY

EXTENSIONS = ["citext", "cube", "earthdistance", "hstore", "intarray", "isn", "lo", "ltree", "seg"]
OWN_TYPES = """create type mood as enum ('', 'it''s'); create domain feeling as mood;
    create domain positive as numeric(5,2) check (value > 0); create domain list as int[];
    create type pair as (at timestamptz, "Doc" json); create domain couple as pair; create type empty as ();"""

# Two values of each type.
VALUES = {
    '"char"': ("a", ""), "aclitem": ("postgres=r/postgres", "=w/postgres"), "bigint": ("-9223372036854775808", "1"),
    "bit(3)": ("101", "010"), "bit varying": ("1", ""), "boolean": ("t", "f"),
    "box": ("(1,1),(0,0)", "(2,0.5),(0,0)"), "bytea": ("\\x005c27", ""), "character(3)": ("a", " a"),
    "character varying(5)": ("a ", "a"), "cid": ("1", "2"), "cidr": ("10.0.0.0/8", "::1"),
    "circle": ("<(0,0),1>", "<(1,0),1>"), "date": ("0044-03-15 BC", "infinity"),
    "double precision": ("0.1", "0.10000000000000002"), "inet": ("10.0.0.1/8", "10.0.0.1"),
    "int2vector": ("1 2", ""), "integer": ("1", "-1"), "interval": ("-1 day 02:00", "1 mon"),
    "json": (' {"a": 1,  "a": [2]} ', "null"), "jsonb": ("[1.50]", "null"),
    "jsonpath": ('$.a ? (@ == "it\'s")', "strict $"), "line": ("{1,2,3}", "{2,4,7}"),
    "lseg": ("[(0,0),(1,1)]", "[(0,0),(1,2)]"), "macaddr": ("08:00:2b:01:02:03", "08:00:2b:01:02:04"),
    "macaddr8": ("08:00:2b:01:02:03:04:05", "08:00:2b:01:02:03"), "money": ("-1234.56", "0"), "name": ("a", "A"),
    "numeric": ("NaN", "1e-40"), "oid": ("4294967295", "0"), "oidvector": ("1 2", "1"),
    "path": ("[(0,0),(1,1)]", "((0,0),(1,1))"), "pg_lsn": ("16/B374D848", "0/0"),
    "pg_snapshot": ("10:20:10,14", "1:1:"), "point": ("(0.1,2)", "(1,2)"),
    "polygon": ("((0,0),(1,1),(1,0))", "((0,0),(2,2),(1,0))"), "real": ("0.1", "NaN"), "refcursor": ("a", ""),
    "regclass": ("pg_class", "pg_type"), "regcollation": ('"C"', '"POSIX"'), "regconfig": ("english", "simple"),
    "regdictionary": ("english_stem", "simple"), "regnamespace": ("public", "pg_catalog"), "regoper": ("||/", "|/"),
    "regoperator": ("+(integer,integer)", "-(NONE,integer)"), "regproc": ("now", "pi"),
    "regprocedure": ("abs(integer)", "now()"), "regrole": ("postgres", "pg_monitor"), "regtype": ("integer", "text[]"),
    "smallint": ("1", "-32768"), "text": ("'\\\n\"{,}é", ""), "tid": ("(0,1)", "(1,0)"),
    "time without time zone": ("24:00", "00:00:00.000001"), "time with time zone": ("10:00+08", "02:00+00"),
    "timestamp without time zone": ("2026-12-24 10:00:00.12", "-infinity"),
    "timestamp with time zone": ("2026-12-24 10:00+08", "0044-03-15 00:00+00 BC"),
    "tsquery": ("'it''s' & !b:*", "a <-> b"), "tsvector": ("'it''s':1A 'a\\\\b'", ""),
    "txid_snapshot": ("10:20:10,14", "1:1:"), "uuid": ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "0" * 32),
    "xid": ("1", "4294967295"), "xid8": ("1", "18446744073709551615"), "xml": ("<a b='1'>&amp;\n</a>", "text"),
    "int4range": ("[1,5)", "empty"), "int8range": ("(,5)", "[1,)"), "numrange": ("[1.5,2]", "(1.5,2]"),
    "daterange": ("[2026-01-01,infinity)", "empty"), "tsrange": ("[2026-01-01 10:00,)", "empty"),
    "tstzrange": ("[2026-01-01 10:00+08,)", "empty"), "int4multirange": ("{[1,2),[5,6)}", "{}"),
    "int8multirange": ("{[1,2)}", "{}"), "nummultirange": ("{[1.5,2)}", "{}"),
    "datemultirange": ("{[2026-01-01,)}", "{}"), "tsmultirange": ("{[2026-01-01 10:00,)}", "{}"),
    "tstzmultirange": ("{[2026-01-01 10:00+08,)}", "{}"),

    "citext": ("a", "A"), "cube": ("(0.1,2),(3,4)", "(0.30000000000000004)"),
    "earth": ("(6378168,0,0)", "(0,6378168,0)"), "hstore": ('k=>"\\"v", n=>NULL', ""), "query_int": ("1&(2|3)", "!1"),
    "lo": ("1", "2"), "seg": ("1.50 .. 2", "~3"), "ltree": ("a.b", ""), "lquery": ("a.*{1,2}", "a|b"),
    "ltxtquery": ("a & !b", "a*"), "ean13": ("9780393040029", "4006381333931"), "upc": ("220356483481", "036000291452"),
    **dict.fromkeys(["isbn", "isbn13"], ("0-393-04002-X", "0-901690-54-6")),
    **dict.fromkeys(["ismn", "ismn13"], ("M-47452-055-5", "M-2306-7118-7")),
    **dict.fromkeys(["issn", "issn13"], ("1436-4522", "0317-8471")),

    "mood": ("it's", ""), "feeling": ("it's", ""), "positive": ("1.5", "2"), "list": ("[0:1]={1,2}", "{{1},{2}}"),
    "pair": ('("2026-12-24 10:00+08"," [1] ")', "(,)"), "couple": ("(,null)", "(infinity,)"), "empty": ("()", "()"),
}

# The server keeps these to itself: they take no input.
INTERNAL = {"pg_node_tree", "pg_ndistinct", "pg_dependencies", "pg_mcv_list", "pg_brin_bloom_summary",
            "pg_brin_minmax_multi_summary", "gtsvector", "ghstore", "intbig_gkey", "ltree_gist"}


def database(lab):
    return lab.database("postgresql", "".join(f"create extension {name};" for name in EXTENSIONS) + OWN_TYPES)


def columns():
    """By name, the SQL of three values. Each type has a column, and so has its array."""
    found = {}
    for number, (name, texts) in enumerate(VALUES.items()):
        first, second = ("'" + text.replace("'", "''") + f"'::{name}" for text in texts)
        found[f"c{number}"] = first, second, f"null::{name}"
        if name not in ("int2vector", "oidvector", "list"):  # array[] would take each for a dimension
            found[f"a{number}"] = (f"array[{first}, null, {second}]", f"array[[{second}], [{first}]]",
                                   f"array_fill({first}, '{{1}}', '{{0}}')")
    found["vectors"] = tuple(f"'{text}'::int2vector[]" for text in ('{"1 2",3}', '{{""}}', "{}"))
    found["lists"] = tuple(f"'{text}'::list[]" for text in ('{"{1,2}",NULL,"{}"}', '{{"{1}"}}', '{"[0:0]={1}"}'))
    return found


def create(side, rows):
    """A row is its id, and which of the three values each column has."""
    side.sql("create table t as " + " union all ".join(
        f"select {number} id, " + ", ".join(f"{values[choice]} {name}" for name, values in columns().items())
        for number, choice in rows))


def contents(side):
    rows = side.sql(f"select id, {', '.join(f'{name}::text' for name in columns())} from t")
    return Counter((row[0], values[0], text) for row in rows for values, text in zip(columns().values(), row[1:]))


def test_no_type_is_left_out(lab):
    known = database(lab).sql("""select format_type(oid, null) from pg_type where typtype in ('b', 'd', 'r', 'm')
        and typname !~ '^_' and typnamespace <> 'information_schema'::regnamespace""")
    assert {name for name, in known} - {name.split("(")[0] for name in VALUES} - INTERNAL == set()


@pytest.mark.parametrize("key, strict, way", [(["id"], "true", "url"), ([], "false", "odbc"),
                                              (list(columns()) + ["id"], "false", "url")],
                         ids=["key", "no key", "all in the key"])
def test_every_type_is_repaired(lab, key, strict, way):
    source, target = database(lab), database(lab)
    create(source, [(0, 0), (1, 0), (2, 1), (3, 2), (4, 0), (5, 1), (6, 2)])
    create(target, [(0, 0), (4, 1), (5, 2), (6, 0), (7, 0), (8, 1), (9, 2)])
    lab.configure(getattr(source, way), getattr(target, way),
                  f'{{ name = "t"; level = "L3"; key = {json.dumps(key)}; strict = {strict}; }}')
    assert lab.run().counts == ([3, 3, 3] if key == ["id"] else [6, 6, 0])
    fix = lab.call("repair", "t", "--date", DAY, "--format", "json").json
    assert fix["unsafe"] == 0, fix["sql"][:2000]
    target.sql("set timezone = 'Asia/Kathmandu'; set datestyle = 'German'; set intervalstyle = 'iso_8601'; "
               "set bytea_output = 'escape'; set extra_float_digits = -3;" + fix["sql"])
    assert lab.run().counts == [0, 0, 0]
    wanted, written = contents(source), contents(target)
    assert (wanted - written, written - wanted) == ({}, {})


def test_a_row_of_nulls_is_not_deleted_with_a_null(lab):
    source, target = (lab.database("postgresql", "create type two as (a int, b int); create table t (v two); "
                                                 f"insert into t values {rows}")
                      for rows in ("('(,)')", "('(,)'), (null)"))
    lab.configure(source, target, '{ name = "t"; level = "L3"; }')
    target.sql(lab.call("repair", "t", "--date", DAY).out)
    assert target.sql("select v::text from t") == [("(,)",)]
