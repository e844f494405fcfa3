"""Thrift's binary protocol. A value to write is (type, content); a struct's content is {field id: value}."""

import io
import struct

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, LIST = 2, 3, 4, 6, 8, 10, 11, 12, 13, 15
SCALARS = {BOOL: ">?", BYTE: ">b", DOUBLE: ">d", I16: ">h", I32: ">i", I64: ">q"}
CALL, REPLY, EXCEPTION = 1, 2, 3


def encode(kind, content):
    """A list's content is (type, items)."""
    if kind in SCALARS:
        return struct.pack(SCALARS[kind], content)
    if kind == STRING:
        return framed(content.encode() if isinstance(content, str) else content)
    if kind == LIST:
        element, items = content
        return struct.pack(">bi", element, len(items)) + b"".join(encode(element, item) for item in items)
    return b"".join(struct.pack(">bh", value[0], field) + encode(*value) for field, value in content.items()) + b"\0"


def unpack(stream, layout):
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def decode(stream, kind):
    if kind in SCALARS:
        return unpack(stream, SCALARS[kind])[0]
    if kind == STRING:
        return stream.read(decode(stream, I32))
    if kind == LIST:
        element, count = unpack(stream, ">bi")
        return [decode(stream, element) for _ in range(count)]
    if kind == MAP:
        key, value, count = unpack(stream, ">bbi")
        return dict((decode(stream, key), decode(stream, value)) for _ in range(count))
    fields = {}
    while kind := decode(stream, BYTE):
        field = decode(stream, I16)
        fields[field] = decode(stream, kind)
    return fields


def framed(data):
    return struct.pack(">i", len(data)) + data


def message(kind, name, sequence, fields):
    return struct.pack(">HH", 0x8001, kind) + encode(STRING, name) + encode(I32, sequence) + encode(STRUCT, fields)


def read_message(data):
    """(name, sequence, fields)"""
    stream = io.BytesIO(data[4:])
    return decode(stream, STRING).decode(), decode(stream, I32), decode(stream, STRUCT)
