"""Pairs of values of every type, equal and not, and how to load them. Each pair is a row of its own."""

from hive_server import INSTANT, STORAGE

ENGINES = ["postgresql", "mysql", "trino", "spark"]
SAME, DIFFERENT = True, False
DIGITS = "1234567890123456789012345678"
SKIPPED_TIME = "2026-03-08 02:30:00"  # in the servers' zone; Hive's Parquet writer stores it as 03:30

# A column's types on ENGINES (None where it is left out), and its pairs of a source's and a target's value.
SCALARS = {
    "flag": (("boolean", "bit(1)", "boolean", "boolean"), [("1", "1", SAME), ("0", "0", SAME), ("1", "0", DIFFERENT)]),
    "not_flag": (("smallint", "tinyint", "boolean", "boolean"), [("1", "1", SAME), ("3", "1", DIFFERENT)]),
    "tiny": (("int", "int", "tinyint", "tinyint"), [("-128", "-128", SAME), (None, "0", DIFFERENT)]),
    "small": (("int", "int", "smallint", "smallint"), [("100", "100", SAME), ("100", "-100", DIFFERENT)]),
    "big": (("bigint", "bigint", "bigint", "bigint"), [
        ("-9223372036854775808", "-9223372036854775808", SAME), ("1", "4294967296", DIFFERENT),
        ("9223372036854775807", "9223372036854775806", DIFFERENT)]),
    "money": (("numeric", "decimal(8,4)", "decimal(10,2)", "decimal(10,2)"), [
        ("2.5", "2.50", SAME), ("-0.25", "-0.25", SAME), ("0", "0", SAME), ("100", "100", SAME),
        ("100", "1", DIFFERENT), ("4.05", "45", DIFFERENT), ("12.505", "12.51", DIFFERENT)]),
    "fine": (("numeric(38,10)", "decimal(38,10)", "decimal(38,10)", "decimal(38,10)"), [
        ("0", "0", SAME), ("0.0000000001", "0.0000000001", SAME), (f"{DIGITS}.5", f"{DIGITS}.5", SAME),
        (f"{DIGITS}.0000000001", f"{DIGITS}.0000000002", DIFFERENT)]),
    "single": (("real", "float", "real", "float"), [
        ("0.1", "0.1", SAME), ("1234567", "1234567", SAME), ("1e30", "1e30", SAME), ("1234567", "1234568", DIFFERENT),
        ("1234567.9", "1234568", DIFFERENT)]),
    "wide": (("float8", "double", "double", "double"), [
        ("0.125", "0.125", SAME), ("1e300", "1e300", SAME), ("0", "-0.0", SAME), ("2e23", "2e23", SAME),
        ("0.30000000000000004", "0.3", DIFFERENT)]),
    "special": (("float8", None, "double", "double"), [
        ("NaN", "NaN", SAME), ("Infinity", "Infinity", SAME), ("Infinity", "-Infinity", DIFFERENT),
        ("NaN", None, DIFFERENT)]),
    "widened": (("real", "float", "double", "double"), [
        ("0.1", "0.1", SAME), ("0.1", "0.10000000149011612", SAME), ("0.1", "0.1001", DIFFERENT)]),
    "narrowed": (("float8", "double", "real", "float"), [("0.1", "0.1", SAME), ("16777217", "16777216", DIFFERENT)]),
    "floated": (("bigint", "bigint", "double", "double"), [
        ("5", "5", SAME), ("9007199254740993", "9007199254740993", DIFFERENT)]),
    "words": (("text", "text", "varchar", "string"), [
        ("😀𠮷", "😀𠮷", SAME), (None, "", SAME), ("", None, SAME), ("it's \\ ${a}\n", "it's \\ ${a}\n", SAME),
        ("😀", "?", DIFFERENT), ("paid", "PAID", DIFFERENT), ("k", "k ", DIFFERENT), ("up", "up\0down", DIFFERENT),
        (None, "NULL", DIFFERENT), (None, "N", DIFFERENT)]),
    "padded": (("varchar(9)", "varchar(9)", "char(6)", "char(6)"), [
        ("ab", "ab", SAME), ("ab  ", "ab", SAME), ("ab\t", "ab", DIFFERENT)]),
    "collated": (("text", "text", None, "string collate utf8_lcase"), [("a", "a", SAME), ("a", "A", DIFFERENT)]),
    "bytes": (("bytea", "blob", "varbinary", "binary"), [("00fe", "00fe", SAME), ("00fe", "00ff", DIFFERENT)]),
    "day": (("date", "date", "date", "date"), [
        ("2026-12-24", "2026-12-24", SAME), ("1000-01-01", "1000-01-01", SAME),
        ("2026-12-24", "2026-12-25", DIFFERENT)]),
    "midnight": (("timestamp", "datetime", "date", "date"), [
        ("2026-12-24 00:00:00", "2026-12-24", SAME), ("2026-12-24 09:00:00", "2026-12-24", DIFFERENT)]),
    "wall": (("timestamp", "datetime(6)", "timestamp(6)", "timestamp_ntz"), [
        ("2026-12-24 10:00:00.12", "2026-12-24 10:00:00.120", SAME),
        (SKIPPED_TIME, SKIPPED_TIME, SAME),
        ("2026-12-24 23:59:59.999999", "2026-12-24 23:59:59.999999", SAME),
        ("2026-12-24 10:00:00.000001", "2026-12-24 10:00:00", DIFFERENT)]),
    "pico": (("timestamp", "datetime(6)", "timestamp(12)", None), [
        ("2026-12-24 10:00:00.1", "2026-12-24 10:00:00.1", SAME),
        ("2026-12-24 10:00:00", "2026-12-24 10:00:00.000000000001", DIFFERENT)]),
    "instant": (("timestamptz", "timestamp(6) null", "timestamp(6) with time zone", "timestamp"), [
        ("2026-12-24 00:00:00", "2026-12-24 08:00:00 Asia/Shanghai", SAME),
        ("2024-11-03 06:30:00", "2024-11-03 01:30:00-05:00", SAME),
        ("2024-11-03 05:30:00", "2024-11-03 01:30:00-05:00", DIFFERENT)]),
    "clock": (("time", "time(6)", "time(9)", None), [
        ("10:00:00.5", "10:00:00.5", SAME), ("10:00:00", "10:00:00.000000001", DIFFERENT)]),
    "uid": (("uuid", "uuid", "uuid", None), [
        ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", SAME),
        ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12", DIFFERENT)]),
}
IN_TEXT = {
    "number": (("numeric(10,2)", "decimal(10,2)", "varchar", "string"), [
        ("12.5", "12.500", SAME), (None, "", SAME), ("7", "007", DIFFERENT), ("0", "n/a", DIFFERENT)]),
    "moment": (("timestamp", "datetime(6)", "varchar", "string"), [
        ("2026-12-24 10:00:00.5", "2026-12-24T10:00:00.5", SAME), ("2026-12-24 10:00:00", "2026-12-24", DIFFERENT)]),
    "document": (("jsonb", "json", "json", "variant"), [
        ('{"aa":1,"b":[1,2]}', '{"b": [1, 2], "aa": 1}', SAME), ("[1,2]", "[2,1]", DIFFERENT),
        ("[1234567890123456.78]", "[1234567890123456.79]", DIFFERENT)]),
    "address": (("inet", "inet6", "ipaddress", None), [("::1", "::1", SAME), ("::1", "::2", DIFFERENT)]),
}
# What a result says for each `method`, from a database to a cluster.
METHOD_USED = {"stream": "stream", "pushdown": "pushdown", "auto": "mixed"}
KEYS = {"words": "it's \\ ${a} 😀", "money": "-0.25", "day": "2026-12-24", "wall": "2026-12-24 10:00:00.000001",
        "instant": "2026-12-24 00:00:00", "bytes": "00ff", "flag": "1", "wide": "0.1", "single": "0.1", "padded": "ab"}

# Hive has Spark's types, but for these.
ON_HIVE = {"timestamp_ntz": "timestamp", "timestamp": INSTANT, "string collate utf8_lcase": None, "variant": "string"}


def type_on(engine, types, storage="text"):
    if engine != "hive":
        return types[ENGINES.index(engine)]
    kind = ON_HIVE.get(types[-1], types[-1])
    return None if kind == INSTANT and storage != "text" else kind


def literal(engine, kind, text):
    if text is None:
        return "null"
    if kind in ("bytea", "blob", "varbinary", "binary"):
        return {"postgresql": f"'\\x{text}'", "hive": f"unhex('{text}')"}.get(engine, f"x'{text}'")
    if kind == "bit(1)":
        return text
    quoted = "'" + text.replace("\\", "\\" if engine in ("postgresql", "trino") else "\\\\").replace("'", "''") + "'"
    if engine in ("spark", "hive"):
        quoted = "'" + quoted[1:-1].replace("''", "\\'").replace("$", "\\u0024").replace("\0", "\\u0000") + "'"
    if kind in ("json", "variant") and engine != "mysql":
        return f"{'json_parse' if engine == 'trino' else 'parse_json'}({quoted})"
    return quoted if engine in ("postgresql", "mysql") else f"cast({quoted} as {kind})"


def create(servers, where, columns, rows, storage="text"):
    """`columns` maps names to types, and each row names to SQL. Trino's memory connector stores any type."""
    database = servers[where].database()
    table = "t"
    if database.engine == "trino":
        database.sql(f"create schema memory.{database.name}")
        database.url, table = database.server.url(database.name, "memory"), f"memory.{database.name}.t"
    stored = {"spark": "using parquet", "hive": STORAGE[storage]}.get(database.engine, "")
    null = "cast(cast(null as string) as {})" if database.engine == "hive" else "null"
    values = ", ".join(f"({number}, {', '.join(row.get(name, null.format(kind)) for name, kind in columns.items())})"
                       for number, row in enumerate(rows))
    database.sql(("set timezone = 'UTC';\n" if database.engine == "postgresql" else "")
                 + f"create table {table} (id int, {', '.join(f'{name} {kind}' for name, kind in columns.items())}) "
                 + f"{stored};\ninsert into {table} values {values}")
    return database


def load_pair(servers, group, source, cluster, storage="text"):
    """Both databases, and the column that differs in each row that does."""
    engines = [servers[where].engine for where in (source, cluster)]
    typed = {name: ([type_on(engine, types, storage) for engine in engines], pairs)
             for name, (types, pairs) in {"scalars": SCALARS, "text": IN_TEXT}[group].items()}
    chosen = {name: (types, pairs) for name, (types, pairs) in typed.items() if all(types)}
    rows = [(name, types, pair) for name, (types, pairs) in chosen.items() for pair in pairs]
    sides = [create(servers, where, {name: types[side] for name, (types, _) in chosen.items()},
                    [{name: literal(engines[side], types[side], pair[side])} if pair[side] is not None else {}
                     for name, types, pair in rows], storage)
             for side, where in enumerate((source, cluster))]
    return *sides, {number: [name] for number, (name, _, pair) in enumerate(rows)
                    if not pair[2] or (storage, pair[1]) == ("parquet", SKIPPED_TIME)}


def load_keyed(servers, where, value):
    """One row, of KEYS and a column v."""
    engine = servers[where].engine
    types = {name: type_on(engine, SCALARS[name][0]) for name in KEYS}
    row = {name: literal(engine, types[name], text) for name, text in KEYS.items()}
    return create(servers, where, {**types, "v": "int"}, [{**row, "v": value}])
