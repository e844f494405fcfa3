#include "checks/values/comparison.h"

#include "checks/values/notation.h"
#include "checks/values/set.h"

static CompareKind kind_for(const DbType *type)
{
    if (type_is_nested(type))
        return COMPARE_NESTED;
    if (type_is_moment(type))
        return COMPARE_MOMENT;
    if (type_is_number(type))
        return COMPARE_NUMBER;
    switch (type->kind) {
    case TYPE_JSON:
        return COMPARE_JSON;
    case TYPE_UUID:
        return COMPARE_UUID;
    case TYPE_TIME:
        return COMPARE_TIME;
    case TYPE_ANY:
        return COMPARE_AS_STORED;
    default:
        return COMPARE_TEXT;
    }
}

static bool holds_only_dates(const DbType *type)
{
    return type->kind == TYPE_DATE || !type_is_moment(type);
}

/* Where the sides' kinds differ, the later one in CompareKind is used for both. */
Comparison comparison_choose(const DbType *source, const DbType *target, const CompareOptions *options)
{
    Comparison comparison = {.kind = MAX(kind_for(source), kind_for(target)),
                             .types = {source, target},
                             .options = *options,
                             .trims = source->padded || target->padded,
                             .booleans = source->kind == TYPE_BOOLEAN || target->kind == TYPE_BOOLEAN};
    if (source->kind == TYPE_BINARY && target->kind == TYPE_BINARY)
        comparison.kind = COMPARE_BINARY;
    comparison.reader = notation_reader_for(source, target);
    if (comparison.reader != NULL)
        comparison.kind = comparison.reader->kind;
    /* The empty set is written as the empty string, but is no more NULL than the empty array is. */
    if (set_is_against_list(&comparison))
        comparison.options.strict = true;
    comparison.wall_clock = source->kind != TYPE_INSTANT && target->kind != TYPE_INSTANT &&
                            (options->same_zone || (holds_only_dates(source) && holds_only_dates(target)));
    /* A decimal float, like a binary one, is compared at the source's width. */
    if (options->digits == UNBOUNDED)
        comparison.options.digits = source->digits;
    comparison.rounds = comparison.options.scale != UNBOUNDED || comparison.options.digits != UNBOUNDED;
    return comparison;
}

TypeKind comparison_float_width(const Comparison *comparison, Side side)
{
    const DbType *source = comparison->types[SOURCE];
    const DbType *own = comparison->types[side];
    if (!type_is_float(source) || type_is_exact_number(own))
        return type_is_float(own) ? own->kind : TYPE_OTHER;
    return own->kind == TYPE_FLOAT32 ? TYPE_FLOAT32 : source->kind;
}
