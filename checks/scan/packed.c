#include "checks/scan/packed.h"

#include "checks/values/bytes.h"

void packed_add_head(GString *out, const Value *value)
{
    bytes_add_varint(out, value->kind);
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES) {
        bytes_add_varint(out, value->length);
    } else if (value->kind == VALUE_NUMBER) {
        bytes_add_varint(out, zigzag(value->units));
        bytes_add_varint(out, zigzag(value->scale));
    } else if (value->kind == VALUE_FLOAT32 || value->kind == VALUE_FLOAT64) {
        bytes_add(out, &value->real, sizeof value->real);
    } else if (value->kind != VALUE_NULL) {
        bytes_add_varint(out, zigzag(value->moment.seconds));
        bytes_add_varint(out, zigzag(value->moment.picos));
    }
}

void packed_add(GString *out, const Value *value)
{
    packed_add_head(out, value);
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        bytes_add(out, value->data, value->length);
}

Value packed_take(const char **at)
{
    Value value = {.kind = (ValueKind)varint_take(at)};
    if (value.kind == VALUE_TEXT || value.kind == VALUE_BYTES) {
        value.data = bytes_take_counted(at, &value.length);
    } else if (value.kind == VALUE_NUMBER) {
        value.units = unzigzag(varint_take(at));
        value.scale = (int32_t)unzigzag(varint_take(at));
    } else if (value.kind == VALUE_FLOAT32 || value.kind == VALUE_FLOAT64) {
        memcpy(&value.real, *at, sizeof value.real);
        *at += sizeof value.real;
    } else if (value.kind != VALUE_NULL) {
        value.moment.seconds = unzigzag(varint_take(at));
        value.moment.picos = unzigzag(varint_take(at));
    }
    return value;
}
