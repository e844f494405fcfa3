#include "checks/repair/fit.h"

#include "checks/values/capacity.h"

/* NULL and the empty string may stand in for each other, but each is kept where the column allows. */
static bool fit_null(const Value *stored, const DbColumn *target, const Codec *codec, Value *value)
{
    const bool takes_empty =
        target->type.kind == TYPE_TEXT && !target->type.is_enum && comparison_is_lenient(&codec->comparison);
    const bool empty = takes_empty && (!target->nullable || (stored->kind != VALUE_NULL && stored->length == 0));
    *value = empty ? value_text("", 0) : value_null();
    return empty || target->nullable;
}

bool fit_value(const Row *source, size_t column, const DbColumn *target, Codec *codec, Value *value)
{
    const CanonicalValue *canonical = &source->canonicals[column];
    const DbType *type = &target->type;
    if (canonical->kind == CANONICAL_NULL)
        return fit_null(&source->values[column], target, codec, value);
    if (canonical->kind == CANONICAL_JSON) {
        *value = codec_decode(source->codecs[column], &source->values[column]);
        return value->kind != VALUE_TEXT ? type->dynamic
               : type_is_nested(type)    ? strcmp(type->name, source->codecs[column]->type->name) == 0
                                         : (type->kind == TYPE_JSON || type->kind == TYPE_TEXT || type->dynamic) &&
                                            capacity_holds(type, canonical, value);
    }
    if (!codec_value(codec, canonical, value))
        return false;

    /* Values are read back as the check will read them, but already in UTF-8. */
    DbType as_written = *type;
    as_written.charset = NULL;
    g_autoptr(Codec) reader = codec_new(&codec->comparison, TARGET, &as_written, codec->zone);
    CanonicalValue back;
    if (!codec_read(reader, value, &back, NULL) || canonical_compare(&back, canonical) != 0)
        return false;
    return capacity_holds(type, canonical, value);
}
