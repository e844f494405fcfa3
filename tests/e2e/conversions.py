"""Columns that a sync has converted, and the test of the rule that their cause suggests."""

import base64
import json
import re
import shlex
from datetime import date, datetime, timedelta, timezone
from decimal import Context, Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

ROWS = range(1, 7)
ENGINES = {"postgresql": 0, "mysql": 1, "sqlite": 2, "trino": 3, "hive": 4, "spark": 4}
TYPES = {"text": ("text", "varchar(400) character set utf8mb4", "text", "varchar", "string"),
         "latin1": ("text", "varchar(400) character set latin1", "text", "varchar", "string"),
         "binary": ("bytea", "blob", "blob", "varbinary", "binary"),
         "time": ("timestamp", "datetime(6)", "datetime", "timestamp(9)", "timestamp"),
         "instant": ("timestamptz", "timestamp(6) null", None, None, None),
         "double": ("float8", "double", "double", "double", "double")}


class Conversion(NamedTuple):
    code: str
    evidence: str
    types: tuple
    source: list
    target: list

    def reversed(self, evidence):
        """In another order, or the two would be swapped columns."""
        return Conversion(self.code, evidence, self.types[::-1], self.target[::-1], self.source[::-1])


def literal(engine, kind, value):
    if value is None:
        return "null"
    if isinstance(value, bytes):
        return f"decode('{value.hex()}', 'hex')" if engine == "postgresql" else f"x'{value.hex()}'" if engine in (
            "mysql", "sqlite", "trino") else f"unhex('{value.hex()}')"
    if isinstance(value, str):
        return {"postgresql": "convert_from({}, 'UTF8')", "mysql": "convert({} using utf8mb4)",
                "sqlite": "cast({} as text)", "trino": "from_utf8({})"}.get(engine, "cast({} as string)").format(
                    literal(engine, kind, value.encode()))
    if isinstance(value, date):
        word = "" if engine == "sqlite" or kind == "instant" else "date " if kind == "date" else "timestamp "
        return f"{word}'{value}{'Z' if kind == 'instant' and engine == 'postgresql' else ''}'"
    return repr(value) + "e0" if isinstance(value, float) else str(value)


def epoch(time, unit, zone="UTC"):
    span = time.replace(tzinfo=ZoneInfo(zone)) - datetime(1970, 1, 1, tzinfo=timezone.utc)
    return span // timedelta(microseconds=1) * unit // 10 ** 6


def as_mysql_latin1(data):
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)


def converted(code, evidence, types, values, convert):
    return Conversion(code, evidence, types, values, [convert(value) for value in values])


TIMES = [datetime(2026, 2 * i - 1, 24, i, 7, 9, 999700 + i) for i in ROWS]
SECONDS = [time.replace(microsecond=0) for time in TIMES]
MILLIS = [time.replace(microsecond=123000) for time in TIMES]
DATES = [date(1960 + 13 * i, i, 9) for i in ROWS]
BYTES = [bytes(range(250 - 19 * i, 256)) for i in ROWS]
SIGNS = ["5 €", "a–b", "“q” é", "plain", "Œuvre™", "it’s…"]
WORDS = ["café", "订单 5 €", "plain", "Łódź", "naïve 😀", "ñ"]
ESCAPED = [r"a\nb", r"C:\\new\\", r"a\ b\tc", r"100\%\r", "plain", r"\\\n"]
UNESCAPED = ["a\nb", "C:\\new\\", "a b\tc", "100\\%\r", "plain", "\\\n"]
NULS = ["a\0b", "\0c", "d\0\0", "plain", "\\u0000 \\\0\"", "é\0$"]
AMOUNTS = [Decimal(i * 1999).scaleb(-2) for i in ROWS]


def epochs(zone):
    """Of a zoneless time that the sync takes to be in `zone`."""
    found = {}
    for name, unit, times in (("seconds", 1, SECONDS), ("milliseconds", 1000, MILLIS), ("microseconds", 10**6, TIMES)):
        found[f"to_{name}"] = Conversion("epoch_time", f"count of {name} since 1970 at the target", ("time", "bigint"),
                                         times, [epoch(time, unit, zone) for time in times])
        found[f"from_{name}"] = found[f"to_{name}"].reversed(f"count of {name} since 1970 at the source")
    return found


CONVERSIONS = {
    **epochs("UTC"),
    "cut_to_milliseconds": converted("epoch_time", "milliseconds", ("time", "bigint"), TIMES, lambda t: epoch(t, 1000)),
    "rounded_to_seconds": converted("epoch_time", "of seconds", ("time", "bigint"), TIMES, lambda t: epoch(t, 1) + 1),
    "cut_from_milliseconds": Conversion("epoch_time", "milliseconds", ("bigint", "time"),
                                        [epoch(time, 1000) for time in TIMES], SECONDS),
    "instant": converted("epoch_time", "microseconds", ("instant", "bigint"), TIMES, lambda t: epoch(t, 10**6)),
    "epoch_as_text": converted("epoch_time", "milliseconds", ("time", "text"), MILLIS, lambda t: str(epoch(t, 1000))),
    "time_as_text": Conversion("epoch_time", "milliseconds", ("bigint", "text"),
                               [epoch(time, 1000) for time in MILLIS], [str(time) for time in MILLIS]),
    "to_days": converted("epoch_time", "days since 1970 at the target", ("date", "int"), DATES,
                         lambda day: (day - date(1970, 1, 1)).days),
    "cents": converted("scaled_number", "multiplied by 100", ("decimal(9,2)", "int"), AMOUNTS, lambda v: int(v * 100)),
    "past_an_int": converted("scaled_number", "multiplied by 1000", ("int", "bigint"),
                             [2 ** 31 - i for i in ROWS], lambda v: v * 1000),
    "float_cents": Conversion("scaled_number", "multiplied by 100", ("double", "int"), [float(v) for v in AMOUNTS],
                              [int(v * 100) for v in AMOUNTS]),
    "thousands": converted("scaled_number", "divided by 1000", ("int", "decimal(9,1)"),
                           [123451 * i + 7 for i in ROWS], lambda v: round(Decimal(v) / 1000, 1)),
    "to_base64": converted("base64", "base64 at the target", ("binary", "text"), BYTES,
                           lambda data: base64.b64encode(data).decode()),
    "wrapped": converted("base64", "base64 at the target", ("binary", "text"), [data + b"!" for data in BYTES],
                         lambda data: base64.encodebytes(data).decode()),
    "backslashes": converted("stripped_characters", "lacks at the target the backslashes", ("text", "text"),
                             [*ESCAPED[:5], "end\\"], lambda text: text.replace("\\", "")),
    "escapes": Conversion("stripped_characters", "read as escapes at the target", ("text", "text"), ESCAPED, UNESCAPED),
    "nuls": converted("stripped_characters", "lacks at the target the NULs", ("text", "text"), NULS,
                      lambda text: text.replace("\0", "")),
    "blanked": converted("stripped_characters", "has spaces at the target", ("text", "text"),
                         [f"{text}." for text in NULS], lambda text: text.replace("\0", " ")),
    "controls": converted("charset", "cp1252 read as Latin-1 at the target", ("latin1", "text"), SIGNS,
                          lambda text: text.encode("cp1252").decode("latin1")),
    "twice_cp1252": converted("charset", "encoded twice", ("text", "latin1"), WORDS,
                              lambda text: as_mysql_latin1(text.encode())),
    "twice_latin1": converted("charset", "encoded twice", ("text", "text"), WORDS,
                              lambda text: text.encode().decode("latin1")),
    "nulled": converted("null_mapping", "is NULL in every row of the target", ("int", "int"),
                        [i * 37 for i in ROWS], lambda _: None),
}
CONVERSIONS |= {name: CONVERSIONS[original].reversed(evidence) for name, original, evidence in (
    ("from_days", "to_days", "days since 1970 at the source"),
    ("from_cents", "cents", "divided by 100"),
    ("from_base64", "to_base64", "base64 at the source"),
    ("escaped", "escapes", "read as escapes at the source"),
    ("source_controls", "controls", "cp1252 read as Latin-1 at the source"),
    ("kept_in_latin1", "twice_cp1252", "UTF-8 kept as Latin-1 at the source"))}


def type_name(kind, engine):
    return TYPES[kind][ENGINES[engine]] if kind in TYPES else kind


def fits(conversion, engines):
    """With SQLite on either side, a Unix time is read as the time that it faces, and so is no difference."""
    if "sqlite" in engines and conversion.code == "epoch_time" and {"time", "instant"} & set(conversion.types):
        return False
    return all(type_name(kind, engine)
               and not (engine == "postgresql" and any("\0" in v for v in values if isinstance(v, str)))
               for engine, kind, values in zip(engines, conversion.types, (conversion.source, conversion.target)))


def damage(value):
    """The least change to a value."""
    if isinstance(value, str):
        changed = re.sub("[A-Za-z0-9]", lambda old: "3" if old[0] != "3" else "4", value, count=1)
        return changed if changed != value else "3" + value
    if isinstance(value, bytes):
        return value + b"\0"
    if isinstance(value, datetime):
        return value + timedelta(microseconds=1 if value.microsecond else 10 ** 6)
    if isinstance(value, date):
        return value + timedelta(days=1)
    return value.next_plus(Context(len(value.as_tuple().digits))) if isinstance(value, Decimal) else (value or 0) + 1


def engine_of(database):
    return database.engine.split("-")[0]


def load(database, side, conversions):
    """Each conversion is a column of t, and of `damaged`, where every value of the target's is a little off."""
    engine, kinds = engine_of(database), [each.types[side] for each in conversions.values()]
    columns = ", ".join(f"c_{name} {type_name(kind, engine)}" for name, kind in zip(conversions, kinds))
    storage = {"hive": " stored as orc", "spark": " using parquet"}.get(engine, "")
    statements = ["set time_zone = '+00:00'"] if engine == "mysql" else []
    for table in ("t", "damaged"):
        rows = [[damage(value) if side and table == "damaged" else value for value in row]
                for row in zip(*((each.source, each.target)[side] for each in conversions.values()))]
        lists = [", ".join([str(number), *(literal(engine, *each) for each in zip(kinds, row))])
                 for number, row in enumerate([*rows, [None] * len(kinds)])]
        statements += [f"create table {table} (id int, {columns}){storage}",
                       f"insert into {table} values " + ", ".join(f"({each})" for each in lists)]
    database.sql(";\n".join(statements))


def advised_rules(table):
    """The rules in all the advice of a `diff`, as a shell would hand them over."""
    flags = [re.search(r"""--columns ("(\\.|[^"\\])*"|('[^']*'|\\')+)""", cause["next"]) for cause in table["causes"]]
    lists = [shlex.split(re.sub(r"\\([$`])", r"\1", flag[1]) if flag[1][0] == '"' else flag[1])[0]
             for flag in flags if flag]
    return "(" + ", ".join(each[1:-1] for each in lists) + ")"


def check_conversions(lab, source, target, conversions, *flags, without_rule=(), odbc=False):
    """Each has its cause and no other; its rule makes it match; and under that rule, wrong values still differ."""
    engines = [engine_of(source), engine_of(target)]
    conversions = {name: each for name, each in conversions.items() if fits(each, engines)}
    for side, database in enumerate((source, target)):
        load(database, side, conversions)
    if odbc:
        source, target = source.odbc, target.odbc
    flags = ["--key", "id", *flags]
    table = lab.diff(source, target, "t", *flags).table
    assert table["status"] == "differ", table["error"]
    said = [(cause["code"], clause) for cause in table["causes"] for clause in cause["evidence"].split("; ")]
    for name, each in conversions.items():
        found = [(code, each.evidence in clause) for code, clause in said if re.search(rf"\bc_{name} ", clause)]
        assert found == [(each.code, True)], (name, [clause for _, clause in said if name in clause])
    advice = json.dumps(table["causes"], ensure_ascii=False)
    assert set(re.findall(r"would allow it in c_(\w+)", advice)) == set(without_rule)
    flags += ["--columns", advised_rules(table)]
    flags += ["--ignore-columns", ",".join(f"c_{name}" for name in without_rule)] if without_rule else []
    tables = {each["table"]: each for each in lab.diff(source, target, "t", "damaged", *flags).json["tables"]}
    assert tables["t"]["status"] == "match", (tables["t"]["error"], tables["t"]["differences"][:1])
    assert tables["damaged"]["column_rows"] == {
        f"c_{name}": len(ROWS) for name in conversions if name not in without_rule}, tables["damaged"]["error"]
