#include "checks/plan/sample.h"

#include "checks/plan/hash_choice.h"
#include "checks/plan/sql_text_form.h"

#include <math.h>

/* Keys are first reduced by a prime, so that ids which go up in steps of ten still spread evenly. */
enum { SMALL_PRIME = 1009, LARGE_PRIME = 1000003, MAX_DIVISOR = 10000, MAX_DIVISOR_FOR_SMALL_PRIME = 100 };
#define ALLOWED_MISS 0.05

static KeySample choose_share(double share, uint64_t rotation)
{
    KeySample sample = {.divisor = 1};
    while (sample.divisor < MAX_DIVISOR &&
           fabs(round(share * sample.divisor) / sample.divisor - share) > ALLOWED_MISS * share)
        sample.divisor++;
    const uint32_t nearest = (uint32_t)round(share * sample.divisor);
    sample.width = MAX(nearest, 1);
    sample.first = (uint32_t)(rotation % sample.divisor * sample.width % sample.divisor);
    return sample;
}

static char *condition(const Plan *plan, const Relation *relation, HashKind hash)
{
    const KeySample *sample = &plan->sample;
    g_autofree char *residue = text_form_key_residue(
        plan, relation, hash, sample->divisor <= MAX_DIVISOR_FOR_SMALL_PRIME ? SMALL_PRIME : LARGE_PRIME);
    if (residue == NULL)
        return NULL;
    g_autofree char *turned = g_strdup_printf("(%s + %u)", residue, sample->divisor - sample->first);
    g_autofree char *slot = sql_modulo(relation->dialect, turned, sample->divisor);
    return g_strdup_printf("%s < %u", slot, sample->width);
}

static bool set_conditions(const Plan *plan, HashKind hash, bool wanted)
{
    bool all = wanted;
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; i < plan->relations[side]->len; i++) {
            Relation *relation = plan_relation(plan, side, i);
            g_free(relation->sample);
            relation->sample = wanted ? condition(plan, relation, hash) : NULL;
            all = all && relation->sample != NULL;
        }
    }
    return all;
}

bool plan_choose_sample(Plan *plan, GError **error)
{
    const KeySample sample = choose_share(plan->spec->sample, plan->request.rotation);
    if (plan->purpose != PLAN_FOR_CHECK || sample.width >= sample.divisor)
        return true;
    if (!plan_matches_rows(plan)) {
        g_ptr_array_add(plan->notes, g_strdup("with no key there is nothing to sample by, so every row was read"));
        return true;
    }
    plan->sample = sample;
    HashKind hash = HASH_AUTO;
    if (!text_form_key_is_arithmetic(plan) && text_form_key_is_exact(plan) &&
        !hash_choose(plan, (const bool[SIDES]){true, true}, &hash, error))
        return false;
    if (!set_conditions(plan, hash, true))
        plan->sample.in_client = !set_conditions(plan, hash, false);
    g_ptr_array_add(plan->notes,
                    g_strdup_printf("sampled: %u in %u keys were compared%s; any %u checks in a row cover every row",
                                    sample.width, sample.divisor,
                                    plan->sample.in_client ? ", though all had to be read to pick them" : "",
                                    (sample.divisor + sample.width - 1) / sample.width));
    return true;
}
