"""Every type of MariaDB's, and every kind of value that SQLite stores, is repaired between two like columns."""

import pytest

from lab import DAY


def shapes(*texts):
    return [f"st_geomfromtext('{text}')" for text in texts]


def in_charset(name, *hex_values):
    return {f"varchar(9) character set {name}": ["'a'", "'A'", *(f"_{name} x'{value}'" for value in hex_values)]}


TEXTS = ["'a'", "'A'", "'a '", "''", "'it''s; -- \\\\ \\n\\0'", "'é😀'"]
BYTES = ["x'00'", "x'0000'", "x''", "x'ff275c0a'", "'a'", "'A'"]
MARIADB = {
    "tinyint": ["-128", "127"], "tinyint(1)": ["0", "2"], "smallint unsigned": ["0", "65535"],
    "mediumint": ["-8388608", "8388607"], "int(5) zerofill": ["0", "42"],
    "bigint": ["-9223372036854775808", "9223372036854775807", "9223372036854775806"],
    "bigint unsigned": ["18446744073709551615", "18446744073709551614"],
    "decimal(65,30)": [f"-{'9' * 35}.{'9' * 30}", f"-{'9' * 35}.{'9' * 29}8", "0"],
    "decimal(6,2) zerofill": ["1.5", "0"],
    "float": ["0.1", "1234567", "1234568", "3.4028234e38", "-3.4028234e38", "1e-45"],
    "float(7,3)": ["1.001", "9999.999"],
    "double": ["0.1", "0.10000000000000002", "1.7976931348623157e308", "5e-324"],
    "double(12,2)": ["0.1", "-1234567.89"],
    "bit(1)": ["0", "1"], "bit(10)": ["48", "0", "1023"], "bit(64)": ["18446744073709551615", "18446744073709551614"],
    "year": ["0", "1901", "2000", "2155"],
    "date": ["'0000-00-00'", "'2026-00-00'", "'2026-02-30'", "'2026-03-02'", "'0000-01-01'", "'9999-12-31'"],
    "datetime(6)": ["'0000-00-00'", "'2026-12-00 10:00:00'", "'0000-00-00 10:00:00'", "'9999-12-31 23:59:59.999999'"],
    "timestamp(3)": ["'0000-00-00'", "'1970-01-01 00:00:01'", "'2038-01-19 03:14:07.999'"],
    "time(6)": ["'-838:59:59'", "'838:59:59'", "'-00:00:00.000001'", "'00:00:00'", "'24:00:00'", "'-01:02:03.5'"],
    "char(20)": TEXTS[:2] + TEXTS[3:], "varchar(20)": TEXTS, "tinytext": TEXTS, "text": TEXTS, "mediumtext": TEXTS,
    "longtext": TEXTS, "binary(4)": BYTES[3:] + ["x'00'"], "varbinary(9)": BYTES, "tinyblob": BYTES, "blob": BYTES,
    "mediumblob": BYTES, "longblob": BYTES,
    "enum('2','1','it''s','é')": ["'2'", "'1'", "'it''s'", "'é'", "'no label'"], "enum('','a')": ["''", "'a'"],
    "enum('é','x') character set latin2": ["'é'", "'x'"],
    "set('2','1','b c')": ["''", "'1'", "'2'", "'2,1,b c'"],
    "json": ["'{\"a\": 1.0}'", "'{\"a\": \"\\\\n😀\"}'", "'null'", "'[]'"],
    "uuid": ["'00000000-0000-0000-0000-000000000000'", "'123e4567-e89b-12d3-a456-426655440000'"],
    "inet4": ["'0.0.0.0'", "'10.0.0.1'"],
    "inet6": ["'::'", "'::ffff:10.0.0.1'", "'::10.0.0.1'", "'::1:2'", "'2001:db8::1'"],
    **in_charset("latin1", "e9", "80", "81"), **in_charset("gbk", "b6a9", "aaa1", "a2e3"),
    **in_charset("sjis", "8160", "815f", "8740"), **in_charset("cp932", "81e0", "8754", "f040"),
    **in_charset("big5", "a440", "c6a1"), **in_charset("cp1250", "8a", "81"), **in_charset("ascii", "80"),
    **in_charset("koi8r", "c1"), **in_charset("utf16", "d83dde00"), **in_charset("ucs2", "00e9"),
    **in_charset("utf8mb3", "c3a9"),
    "point": ["point(1, 2)", "point(2, 1)", "point(1, 2.0000000000000004)", "st_geomfromtext('POINT(1 2)', 4326)"],
    "linestring": shapes("LINESTRING(0 0,1 1)", "LINESTRING(1 1,0 0)", "LINESTRING(0 0)"),
    "polygon": shapes("POLYGON((0 0,0 9,9 9,0 0))", "POLYGON((0 0,0 9,9 9,0 0),(1 2,1 3,2 3,1 2))"),
    "multipoint": shapes("MULTIPOINT(1 2,3 4)", "MULTIPOINT(3 4,1 2)"),
    "multilinestring": shapes("MULTILINESTRING((0 0,1 1))", "MULTILINESTRING((0 0,1 1),(0 0,1 1))"),
    "multipolygon": shapes("MULTIPOLYGON(((0 0,0 9,9 9,0 0)))", "MULTIPOLYGON(((0 0,0 8,9 9,0 0)))"),
    "geometrycollection": shapes("GEOMETRYCOLLECTION EMPTY", "GEOMETRYCOLLECTION(POINT(1 2))"),
    "geometry": shapes("POINT(1 2)", "MULTIPOINT(1 2)"),
}

STORED = ["1", "-9223372036854775808", "9223372036854775807", "0.1", "0.30000000000000004", "1e300", "9e999", "'a'",
          "'A'", "'b '", "''", "'007x'", "'it''s' || char(10, 0, 128512)", "cast(x'ff' as text)", "x'00fe'", "x''",
          "'2026-12-24'", "'2026-12-25T10:00:00.120'", "'0000-00-00'", "'10:00:00'", "'{\"a\": 1.0}'", "'true'",
          "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"]
SQLITE = {name: STORED for name in ("", "integer", "real", "decimal(9,2)", "text", "text collate nocase", "char(9)",
                                    "blob", "boolean", "date", "datetime", "time", "json", "uuid", "point")}


def statements(types, side):
    """A row of `keyed` or `keyless` has one value, so that a statement which finds too many rows shows.

    In `keyed` each value is missing, extra, changed to and changed from. In `keyless` it is missing, and extra beside
    its neighbours. `required` has every value in NOT NULL columns.
    """
    def columns(constraint):
        return ", ".join(f"c{number} {name} {constraint}" for number, name in enumerate(types))
    made = [f"create table keyed (id int primary key, {columns('null')})",
            f"create table keyless (id int, {columns('null')})",
            f"create table required (id int primary key, {columns('not null')})"]
    for number, values in enumerate(types.values()):
        keyed, keyless = [], []
        for place, value in enumerate(values):
            row = 1000 * number + 10 * place
            keyed += [(row + side, value), (row + 2, values[place - side])]
            keyless += [(0, value), (1, value)] if side else [(place % 2, value), (2, value), (2, value)]
        for table, rows in (("keyed", keyed), ("keyless", keyless)):
            made.append(f"insert into {table} (id, c{number}) values " + ", ".join(f"({a}, {b})" for a, b in rows))
    for place in range(max(map(len, types.values()))):
        for row, shift in ((10 * place + side, 0), (10 * place + 2, side)):
            values = ", ".join(each[(place + shift) % len(each)] for each in types.values())
            made.append(f"insert into required values ({row}, {values})")
    return ";".join(made)


def check_every_type_is_repaired(lab, engine, types, strict, reach="url"):
    """Returns the source and the target."""
    prelude = "set sql_mode = 'ALLOW_INVALID_DATES';" if engine == "mysql" else ""
    sides = [lab.database(engine, prelude + statements(types, side)) for side in (0, 1)]
    tables = ("keyed", "keyless", "required")
    lab.configure(*(getattr(side, reach) for side in sides), ", ".join(f'{{ name = "{name}"; }}' for name in tables),
                  defaults=f'level = "L3"; strict = {str(strict).lower()};')
    for name in tables:
        fix = lab.call("repair", name, "--date", DAY, "--format", "json").json
        assert [line for line in fix["sql"].splitlines() if line.startswith("-- Not fixed")] == []
        assert fix["missing"] > 0 and fix["extra"] > 0 and (fix["changed"] > 0) == (name != "keyless")
        sides[1].sql(fix["sql"])
    results = lab.run().json["tables"]
    assert [(each["status"], each["differences"]) for each in results] == [("match", [])] * len(tables)
    return sides


@pytest.mark.parametrize("strict, reach", [(False, "url"), (True, "url"), (True, "odbc")])
def test_every_type_of_mariadb_is_repaired(lab, strict, reach):
    sides = check_every_type_is_repaired(lab, "mysql", MARIADB, strict, reach)
    stored = ", ".join(f"hex(cast(c{number} as binary))" for number in range(len(MARIADB)))
    for table in ("keyed", "keyless", "required") if strict else ("required",):
        source, target = (sorted(side.sql(f"select id, {stored} from {table}"), key=str) for side in sides)
        assert source == target


@pytest.mark.parametrize("strict", [False, True])
def test_every_value_of_sqlite_is_repaired(lab, strict):
    check_every_type_is_repaired(lab, "sqlite", SQLITE, strict)


def test_a_label_or_a_nul_that_the_target_cannot_hold_is_left_and_said(lab):
    source = lab.database("sqlite", "create table t (id int primary key, v text); "
                                    "insert into t values (1, 'a'), (2, 'A'), (3, 'a' || char(0))")
    for engine, name, fixed in (("mysql", "enum('a')", 1), ("mysql", "varchar(2)", 3), ("postgresql", "text", 2)):
        target = lab.database(engine, f"create table t (id int primary key, v {name})")
        lab.configure(source, target, '{ name = "t"; level = "L3"; }')
        script = lab.call("repair", "t", "--date", DAY).out
        target.sql(script)
        assert (script.count("cannot hold the source's v"), lab.run().counts) == (3 - fixed, [3 - fixed, 0, 0])
