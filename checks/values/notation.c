#include "checks/values/notation.h"

#include "checks/values/bits.h"
#include "checks/values/geometry.h"
#include "checks/values/hex_text.h"
#include "checks/values/inet.h"
#include "checks/values/interval.h"
#include "checks/values/range.h"
#include "checks/values/set.h"

/* A type is read by the first reader of its notation that suits. */
static const struct {
    Notation notation;
    const NotationReader *reader;
} readers[] = {
    {NOTATION_NONE, &hex_text_reader},     {NOTATION_BITS, &bits_reader},
    {NOTATION_BITS, &bit_string_reader},   {NOTATION_INET, &inet_reader},
    {NOTATION_INTERVAL, &interval_reader}, {NOTATION_INTERVAL, &interval_time_reader},
    {NOTATION_RANGE, &range_reader},       {NOTATION_GEOMETRY, &geometry_reader},
    {NOTATION_POSTGIS, &geometry_reader},  {NOTATION_PATH, &geometric_text_reader},
    {NOTATION_PATH, &geometry_reader},     {NOTATION_POINTS, &geometric_text_reader},
    {NOTATION_POINTS, &geometry_reader},   {NOTATION_POLYGON, &geometric_text_reader},
    {NOTATION_POLYGON, &geometry_reader},  {NOTATION_SET, &reordered_set_reader},
};

const NotationReader *notation_reader_for(const DbType *source, const DbType *target)
{
    const DbType *const types[SIDES] = {source, target};
    for (Side side = SOURCE; side < SIDES; side++)
        for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
            if (readers[i].notation == types[side]->notation && readers[i].reader->suits(types[side], types[!side]))
                return readers[i].reader;
    return NULL;
}

bool notation_suits_like_or_text(const DbType *own, const DbType *other)
{
    if (other->notation != NOTATION_NONE)
        return other->notation == own->notation;
    return other->kind == TYPE_TEXT || other->kind == TYPE_ANY || other->kind == TYPE_OTHER;
}

CanonicalValue notation_scratch_text(const Codec *codec)
{
    return (CanonicalValue){.kind = CANONICAL_TEXT, .data = codec->scratch->str, .length = codec->scratch->len};
}
