#include "checks/values/notation.h"

#include "checks/values/inet.h"

static const NotationReader *const readers[NOTATIONS] = {
    [NOTATION_INET] = &inet_reader,
};

static const NotationReader *reader_of(const DbType *own, const DbType *other)
{
    const NotationReader *reader = readers[own->notation];
    return reader != NULL && reader->suits(own, other) ? reader : NULL;
}

const NotationReader *notation_reader_for(const DbType *source, const DbType *target)
{
    const NotationReader *reader = reader_of(source, target);
    return reader != NULL ? reader : reader_of(target, source);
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
