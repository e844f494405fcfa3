"""Every column type of MariaDB, with ordinary values and those at its edges."""

TEXTS = ["'plain'", "''", "' both ends '", "'𝄞 中文 é'", r"'tab\tline\nback\\slash''s'", r"'a\0b'"]
BYTES = ["x'00ff10'", "x''", "x'5c783431'", "'plain'"]
SQUARE, HOLE = "(0 0,4 0,4 4,0 4,0 0)", "(1 1,2 1,2 2,1 1)"


def integers(bits):
    return [str(-2 ** (bits - 1)), "0", str(2 ** (bits - 1) - 1)]


def unsigned(bits):
    return ["0", str(2 ** (bits - 1)), str(2 ** bits - 1)]


def shapes(*texts):
    return [f"st_geomfromtext('{text}')" for text in texts]


# By a name for its table: the type, and values as SQL.
TYPES = {
    "tinyint": ("tinyint", integers(8)),
    "tinyint_unsigned": ("tinyint unsigned", unsigned(8)),
    "smallint": ("smallint", integers(16)),
    "smallint_unsigned": ("smallint unsigned", unsigned(16)),
    "mediumint": ("mediumint", integers(24)),
    "mediumint_unsigned": ("mediumint unsigned", unsigned(24)),
    "int": ("int", integers(32)),
    "int_unsigned": ("int unsigned", unsigned(32)),
    "int_zerofill": ("int(6) zerofill", ["7", "1234567"]),
    "bigint": ("bigint", integers(64)),
    "bigint_unsigned": ("bigint unsigned", unsigned(64)),
    "boolean": ("boolean", ["0", "1", "2"]),
    "decimal": ("decimal(65,30)", ["12.5", "-0.000000000000000000000000000001", "9" * 35 + "." + "9" * 30]),
    "float": ("float", ["0.5", "0.1", "1234567", "-3e38"]),
    "double": ("double", ["0.1", "0.30000000000000004", "1.7976931348623157e308", "5e-324"]),
    "bit_1": ("bit(1)", ["0", "1"]),
    "bit_12": ("bit(12)", ["b'0'", "b'101'", "b'100000000001'"]),
    "bit_64": ("bit(64)", unsigned(64)),
    "char": ("char(30)", TEXTS),
    "varchar": ("varchar(30)", TEXTS),
    "tinytext": ("tinytext", TEXTS),
    "text": ("text", TEXTS),
    "mediumtext": ("mediumtext", TEXTS),
    "longtext": ("longtext", TEXTS),
    "latin1": ("varchar(30) character set latin1", ["'café'", "'5 €'"]),
    "gbk": ("varchar(30) character set gbk", ["'plain'", "'中文'"]),
    "json": ("json", ["""'{"b": [1, 2.50], "a": null}'""", "'[]'"]),
    "binary": ("binary(5)", BYTES),
    "varbinary": ("varbinary(30)", BYTES),
    "tinyblob": ("tinyblob", BYTES),
    "blob": ("blob", BYTES),
    "mediumblob": ("mediumblob", BYTES),
    "longblob": ("longblob", BYTES),
    "enum": ("enum('small', 'extra large')", ["'small'", "'extra large'"]),
    "set": ("set('a', 'b c', 'd')", ["'a,d'", "'b c'", "''"]),
    "date": ("date", ["'2026-12-24'", "'1000-01-01'", "'9999-12-31'", "'0000-00-00'"]),
    "time": ("time(6)", ["'00:00:00'", "'23:59:59.999999'"]),
    "time_span": ("time", ["'10:00:00'", "'838:59:59'", "'-01:00:00'"]),
    "datetime": ("datetime(6)", ["'2026-12-24 10:00:00.000001'", "'9999-12-31 23:59:59'", "'0000-00-00 00:00:00'"]),
    "timestamp": ("timestamp(6) null", ["'2026-12-24 10:00:00.5'", "'2038-01-19 03:14:07'"]),
    "year": ("year", ["1901", "2155", "0"]),
    "uuid": ("uuid", ["'123e4567-e89b-12d3-a456-426655440000'"]),
    "inet4": ("inet4", ["'192.0.2.1'"]),
    "inet6": ("inet6", ["'2001:db8::1'", "'::ffff:192.0.2.1'"]),
    "point": ("point", [*shapes("point(1.5 -2)", "point(0.30000000000000004 1e-7)")]),
    "linestring": ("linestring", shapes("linestring(0 0,1 1.5,2 0)")),
    "polygon": ("polygon", shapes(f"polygon({SQUARE})", f"polygon({SQUARE},{HOLE})")),
    "multipoint": ("multipoint", shapes("multipoint(0 0,1 2)")),
    "multilinestring": ("multilinestring", shapes("multilinestring((0 0,1 1),(2 2,3 3))")),
    "multipolygon": ("multipolygon", shapes(f"multipolygon(({SQUARE}),({HOLE}))")),
    "geometrycollection": ("geometrycollection", shapes("geometrycollection(point(1 2),linestring(0 0,1 1))")),
    "geometry": ("geometry", shapes("point(1 2)", "linestring(0 0,1 1)")),
}
