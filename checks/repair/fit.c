#include "checks/repair/fit.h"

#include "checks/repair/fit_nested.h"
#include "checks/values/capacity.h"
#include "checks/values/codec_nested.h"
#include "checks/values/legacy_text.h"

/*
 * NULL and the empty string may stand in for each other, but each is kept where the column allows. Of an enum or a type
 * such as tsvector, only a value of the same type shows that it allows the empty string.
 */
static bool fit_null(const DbType *source, const Value *stored, const DbColumn *target, const Codec *codec,
                     Value *value)
{
    const DbType *type = &target->type;
    const bool is_empty = value_has_bytes(stored) && stored->length == 0;
    const bool takes_empty =
        (type->kind == TYPE_TEXT && !type->is_enum) ||
        (is_empty && (type->is_enum || type->kind == TYPE_OTHER) && strcmp(type->name, source->name) == 0);
    const bool empty = takes_empty && comparison_is_lenient(&codec->comparison) && (is_empty || !target->nullable);
    *value = empty ? value_text("", 0) : value_null();
    return empty || target->nullable;
}

bool fit_scalar(const CanonicalValue *canonical, Codec *codec, Value *value)
{
    const DbType *type = codec->type;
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

/* Then a code that has no character of its own is written as it is. */
static bool keeps_stored_bytes(const DbType *source, const DbType *target)
{
    return source->charset != NULL && g_strcmp0(source->charset, target->charset) == 0 &&
           (target->length == UNBOUNDED || (source->length != UNBOUNDED && source->length <= target->length));
}

/* In SQLite, a column holds whatever another of the same type does, such as an infinity among dates. */
static bool fit_as_stored(const Row *source, size_t column, Codec *codec, Value *value)
{
    const DbType *own = source->codecs[column]->type;
    if (!own->dynamic || !codec->type->dynamic || strcmp(own->name, codec->type->name) != 0)
        return false;
    *value = source->values[column];
    CanonicalValue back;
    return codec_read(codec, value, &back, NULL) && canonical_compare(&back, &source->canonicals[column]) == 0;
}

bool fit_value(const Row *source, size_t column, const DbColumn *target, Codec *codec, Value *value)
{
    const CanonicalValue *canonical = &source->canonicals[column];
    const Value *stored = &source->values[column];
    if (keeps_stored_bytes(source->codecs[column]->type, &target->type) && legacy_text_stored_bytes(stored, value))
        return true;
    const bool is_empty_map = canonical->kind == CANONICAL_NULL && stored->kind != VALUE_NULL &&
                              comparison_takes_empty_for_null(&codec->comparison);
    if (canonical->kind == CANONICAL_JSON || is_empty_map)
        return fit_nested(source->codecs[column], stored, codec, value);
    if (canonical->kind == CANONICAL_NULL && stored->kind != VALUE_NULL && fit_as_stored(source, column, codec, value))
        return true;
    if (canonical->kind == CANONICAL_NULL)
        return fit_null(source->codecs[column]->type, stored, target, codec, value);
    return fit_scalar(canonical, codec, value) || fit_as_stored(source, column, codec, value);
}
