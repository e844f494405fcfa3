/*
 * Turns rows into records. The key is the row's canonical key, or with none a digest of its hashed columns. The payload
 * depends on the pass.
 */
#pragma once

#include "checks/scan/accumulator.h"
#include "checks/scan/key_filter.h"
#include "checks/scan/scan_output.h"

enum { DIGEST_BYTES = 16 };

typedef enum {
    /* Every row, with its measures. Payload: a digest, if pass_has_digest(); then the columns that were lenient. */
    PASS_DIGEST,

    /* The rows that a filter lets through. Payload: a DetailHead, then the packed values. */
    PASS_DETAIL,

    /* The same, of the source, whatever the partition and the user's filter say. */
    PASS_OUTSIDE,
} PassKind;

/* In this order, sorting puts a key's outside rows first, and then brings alike rows together. */
typedef struct {
    char inside;
    char hashed[DIGEST_BYTES];
    char measured[DIGEST_BYTES];
    char relation[sizeof(uint32_t)];
} DetailHead;

typedef struct {
    const Plan *plan;
    PassKind kind;
    size_t digest_width; /* of a survey: the columns under its digest */
    const KeyFilter *filter;

    /* Adds conditions that spare the server rows which are not wanted. With it, tables are not sliced. May be NULL. */
    void (*narrow)(const void *context, Side side, const Relation *relation, Sql *conditions);
    const void *context;
} Pass;

/* Whether a survey's digest says more than its key does. */
bool pass_has_digest(const Pass *pass);

/* How many of a relation's inputs the pass reads. */
size_t pass_width(const Pass *pass, Side side);

typedef struct Encoder Encoder;

Encoder *encoder_new(const Pass *pass, Side side, uint32_t relation, ScanOutput *output);
void encoder_free(Encoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoder, encoder_free)

MUST_CHECK bool encoder_add(Encoder *encoder, const Value *row, GError **error);

/* Seals the harvest's piles. */
MUST_CHECK bool encoder_finish(Encoder *encoder, GError **error);
