"""A table with a column of every scalar type, and the same rows on every engine."""

from hive_server import INSTANT
from value_pairs import create, literal

# A column's type on PostgreSQL, MariaDB and Hive, and its value for the number i.
EVERY_TYPE = {
    "flag": ("boolean", "tinyint(1)", "boolean", lambda i: str(i % 2)),
    "tiny": ("smallint", "tinyint", "tinyint", lambda i: str(i - 20)),
    "small": ("smallint", "smallint", "smallint", lambda i: str(i * -700)),
    "whole": ("int", "int", "int", lambda i: str(i ** 5)),
    "big": ("bigint", "bigint", "bigint", lambda i: str((-3) ** i)),
    "money": ("numeric(18,2)", "decimal(18,2)", "decimal(18,2)", lambda i: f"{(i - 8) * 1.25:.2f}"),
    "wider": ("numeric", "decimal(10,1)", "decimal(20,6)", lambda i: f"{i * 2.5:.1f}"),
    "round": ("numeric(38)", "decimal(38)", "decimal(38,0)", lambda i: str(10 ** (i - 2) * i if 2 < i < 38 else 0)),
    "fine": ("numeric(38,18)", "decimal(38,18)", "decimal(38,18)", lambda i: f"0.{10 ** (i % 18):018}"),
    "finest": ("numeric", "decimal(40,30)", "decimal(38,30)", lambda i: f"0.{7 ** (i % 35):030}"),
    "single": ("real", "float", "float", lambda i: str(i / 10)),
    "wide": ("float8", "double", "double", lambda i: repr((i - 9) / 7 * 10.0 ** (i % 19 - 5))),
    "words": ("text", "text", "string", lambda i: f"订单😀 'é\\\t\n{i} "),
    "short": ("varchar(9)", "varchar(9)", "varchar(9)", lambda i: "名" * (i % 9)),
    "padded": ("char(6)", "char(6)", "char(6)", lambda i: f"a{i}"),
    "bytes": ("bytea", "blob", "binary", lambda i: f"00{i * 6:02x}ff"),
    "dated": ("date", "date", "date", lambda i: f"{1900 + i * 5}-02-28"),
    "wall": ("timestamp", "datetime(6)", "timestamp",
             lambda i: f"2026-12-24 10:{i:02}:00.{10 ** (i % 7) % 10 ** 6:06}"),
    "instant": ("timestamptz", "timestamp(6) null", INSTANT, lambda i: f"2024-11-03 {i % 24:02}:30:00.{i * 5:03}"),
    "in_text": ("timestamp", "datetime(6)", "string",
                lambda i: f"2026-12-24 10:{i:02}:00.120450"[:19 + i % 8].rstrip(".")),
    "number_in_text": ("numeric(9,3)", "decimal(9,3)", "string", lambda i: f"{(i - 8) * 2.5:.{i % 3 + 1}f}"),
    "uid": ("uuid", "uuid", "string", lambda i: f"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a{i:02}"),
}

# Servers spell these each in their own way, so they clear only where one side is streamed.
EXTREME_FLOATS = {
    "far_single": ("real", "float", "float", lambda i: f"{i % 9 + 1}.5e{-7 - i % 20}"),
    "far_double": ("float8", "double", "double", lambda i: f"-{i % 9 + 1}.25e{(-7 - i * 7, 30 + i * 6)[i % 2]}"),
}
IN_PLACE_OF_HIVES = {
    "spark": {INSTANT: "timestamp", "timestamp": "timestamp_ntz"},
    "trino": {"float": "real", "string": "varchar", "binary": "varbinary", "timestamp": "timestamp(6)",
              INSTANT: "timestamp(6) with time zone"},
}


def load_every_type(servers, where, storage, has_instant):
    """Row 0 is all NULL."""
    engine = servers[where].engine
    column = {"postgresql": 0, "mysql": 1}.get(engine, 2)
    chosen = {name: (IN_PLACE_OF_HIVES.get(engine, {}).get(each[column], each[column]), each[-1])
              for name, each in {**EVERY_TYPE, **EXTREME_FLOATS}.items() if name != "instant" or has_instant}
    rows = [{name: literal(engine, kind, make(i)) for name, (kind, make) in chosen.items()} for i in range(1, 40)]
    return create(servers, where, {name: kind for name, (kind, _) in chosen.items()}, [{}, *rows], storage)


def check_every_type_clears(lab, sides):
    """By default and with both sides by pushdown, and with the findings of a stream."""
    def run(method, ignored=()):
        lab.configure(*sides, f"""{{ name = "t"; level = "L3"; key = ["id"]; sums = ["money", "big", "fine"];
            method = "{method}"; ignore_columns = {list(ignored)}; }}""".replace("'", '"'))
        return lab.run("-v")

    for method, used, ignored in (("auto", "mixed", ()), ("pushdown", "pushdown", EXTREME_FLOATS)):
        outcome = run(method, ignored)
        assert (outcome.table["method"], outcome.table["status"]) == (used, "match"), outcome.table["notes"]
        assert outcome.uncleared_buckets == {"t": 0}
        assert outcome.findings == run("stream", ignored).findings
