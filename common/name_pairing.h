/* Finds the copy of a name, which a sync or migration tool may have normalised, or cut to the target's limit. */
#pragma once

#include "common/error.h"
#include "common/name_limit.h"

/* How a copy's name may be the original's. The closest comes first. */
typedef enum {
    NAME_EXACT,
    NAME_ANY_CASE,
    NAME_NO_UNDERSCORES,
    NAME_REPLACED,   /* in any case, with an underscore for each space or sign */
    NAME_NORMALISED, /* the same letters and digits, but for the accents of Latin letters */
    NAME_CUT,        /* the first of those letters and digits, in a name that has no room for the next */
    NAME_UNRELATED,
} NameFit;

/* `limit` is that of the copy's engine. */
NameFit name_fit(const char *original, const char *copy, NameLimit limit);

/* Whether it goes beyond what names_find() accepts. Such a pairing is noted in the result. */
static inline bool name_fit_is_rewritten(NameFit fit)
{
    return fit > NAME_NO_UNDERSCORES && fit < NAME_UNRELATED;
}

/* Whether they could fit under any engine's limit. For masks, where a doubt must hide a value. */
bool name_may_be_copy(const char *original, const char *copy);

/* The one of `copies` that fits `original` best, or NULL. Two that fit equally well are an error. */
MUST_CHECK bool names_find_copy(const GPtrArray *copies, const char *original, NameLimit limit, const char **found,
                                GError **error);

/* What became of an original. The names are borrowed. */
typedef struct {
    const char *copy;          /* NULL if it has none, also for one of the two reasons below */
    NameFit fit;               /* NAME_UNRELATED also if its only candidate is the rival's very name, in any case */
    const char *candidates[2]; /* the first is set if it fits a copy, and the second if another fits as well */
    const char *rival;         /* another original that fits the first candidate */
} NamePair;

/*
 * A NamePair for each of `originals`. Closer fits pair first. Two names pair only if neither fits another of those that
 * are left as well. A copy that also fits an original with no other goes to neither, unless one has its very name.
 */
GArray *names_pair(const GPtrArray *originals, const GPtrArray *copies, NameLimit limit);

/*
 * Its letters and digits as NAME_NORMALISED compares them, and the ASCII signs in `kept`. A name with none of these is
 * its own normal form.
 */
char *name_normalise(const char *name, const char *kept);

/* The note for such a pairing. `kind` is "column", "table" or "schema". */
char *name_pairing_note(const char *kind, const char *original, const char *copy, NameFit fit);
