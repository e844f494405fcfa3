/* Types whose values have a spelling of their own. Each has a reader, in a file of its own. */
#pragma once

#include "checks/values/codec.h"

struct NotationReader {
    /*
     * With COMPARE_NOTATION a canonical value is CANONICAL_TEXT: one spelling of the value, which must read as itself
     * on either side. So text that does not parse, and is left as it is, equals no value.
     */
    CompareKind kind;
    bool has_members; /* Codec.members are wanted, though the kind is not COMPARE_NESTED */

    /* Whether a type of this notation is compared so with `other`. */
    bool (*suits)(const DbType *own, const DbType *other);

    /*
     * Optional: reads a value of either side, decoded and trimmed; not NULL, but perhaps empty. It may use the codec's
     * scratch. False leaves the value to the usual reading of the kind.
     */
    bool (*read)(Codec *codec, const Value *value, CanonicalValue *canonical);

    /* Optional: codec_value() for either side, of any value but NULL. */
    bool (*write)(Codec *codec, const CanonicalValue *canonical, Value *value);

    /* Optional: a value of either side as people read it, or NULL to show it as it is stored. */
    char *(*show)(Codec *codec, const Value *value);

    /* Where the one spelling is bytes, and not text: a canonical value as people read it, or NULL if it is no value. */
    char *(*show_canonical)(const CanonicalValue *canonical);
};

/* NULL if the pair is compared by its kinds alone. */
const NotationReader *notation_reader_for(const DbType *source, const DbType *target);

/* Whether a canonical text of this comparison is bytes, which only its reader can show. */
static inline bool notation_is_binary(const Comparison *comparison)
{
    return comparison->reader != NULL && comparison->reader->show_canonical != NULL;
}

/* For `suits`: whether `other` has the same notation, or has none and may hold any text. */
bool notation_suits_like_or_text(const DbType *own, const DbType *other);

/* For `read`: the codec's scratch as a canonical text. */
CanonicalValue notation_scratch_text(const Codec *codec);
