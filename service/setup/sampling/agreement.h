/* How often a column of the source and one of the target are equal in paired rows, as a check would see them. */
#pragma once

#include "checks/values/codec.h"
#include "service/setup/sampling/transform.h"

typedef struct {
    guint equal;
    guint misses;
    guint varied; /* equal, and not the most usual value: any two columns that are mostly 0 or NULL agree in the rest */
} Agreement;

typedef struct {
    const GArray *pairs; /* SampledPair */
    guint source;
    guint target;
    Transform transform;
    const DbType *type; /* of the source's values, if an expression was read in the column's place; else NULL */
    bool gives_up;      /* if the first rows all differ, the rest are taken to differ too */
    bool *equal;        /* if not NULL, it gets whether each pair is equal */
} AgreementTest;

Agreement agreement_measure(const TableSample *sample, const AgreementTest *test);

/* Of the values as they are, giving up early. */
Agreement agreement_of(const TableSample *sample, const GArray *pairs, guint source, guint target);

/* Whether it is too good for chance. Rows that have changed since the sync may make up a third. */
bool agreement_shows_a_copy(Agreement agreement);

/* Reads two columns as a check would compare them. */
typedef struct {
    Codec *sides[SIDES];
} CodecPair;

CodecPair codec_pair_new(const TableSample *sample, const DbType *source, const DbType *target);
void codec_pair_clear(CodecPair *codecs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CodecPair, codec_pair_clear)

/* NULL for a value that cannot be read. */
CanonicalValue codec_pair_read(const CodecPair *codecs, Side side, const Value *value);
