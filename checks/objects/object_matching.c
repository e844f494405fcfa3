#include "checks/objects/object_matching.h"

#include "checks/objects/object_likeness.h"

typedef struct {
    const DbObject *source;
    const DbObject *target;
    NameFit fit;
    ObjectLikeness likeness;
} ObjectOffer;

struct ObjectMatching {
    const Migration *migration;
    const TablePair *pair;
    GPtrArray *offers;  /* ObjectOffer */
    GHashTable *chosen; /* from a source's object to its ObjectOffer */
    GHashTable *taken;  /* the target's objects */
};

static void offer_free(gpointer data)
{
    g_free(((ObjectOffer *)data)->likeness.message);
    g_free(data);
}

ObjectMatching *object_matching_new(const Migration *migration, const TablePair *pair)
{
    ObjectMatching *matching = g_new(ObjectMatching, 1);
    *matching = (ObjectMatching){.migration = migration,
                                 .pair = pair,
                                 .offers = g_ptr_array_new_with_free_func(offer_free),
                                 .chosen = g_hash_table_new(NULL, NULL),
                                 .taken = g_hash_table_new(NULL, NULL)};
    return matching;
}

void object_matching_free(ObjectMatching *matching)
{
    g_ptr_array_unref(matching->offers);
    g_hash_table_unref(matching->chosen);
    g_hash_table_unref(matching->taken);
    g_free(matching);
}

static bool goes_by_name(const DbObject *object)
{
    return object->kind == OBJECT_VIEW || object->kind == OBJECT_TRIGGER || object->kind == OBJECT_ROUTINE;
}

void object_matching_offer(ObjectMatching *matching, const DbObject *source, const DbObject *target, NameFit fit)
{
    if (goes_by_name(source) && fit == NAME_UNRELATED)
        return;
    const ObjectOffer offer = {.source = source,
                               .target = target,
                               .fit = fit,
                               .likeness = object_likeness(matching->migration, matching->pair, source, target)};
    if (offer.likeness.status != OBJECT_MISSING)
        g_ptr_array_add(matching->offers, g_memdup2(&offer, sizeof offer));
}

/* Lower is better. */
static int rank_of(const ObjectOffer *offer)
{
    enum { FITS = NAME_UNRELATED + 1, OUTCOMES = 3 };
    const ObjectStatus status = offer->likeness.status;
    const int outcome = status == OBJECT_MATCH ? 0 : status == OBJECT_NOT_COMPARED ? 1 : 2;
    return goes_by_name(offer->source) ? (int)offer->fit * OUTCOMES + outcome : outcome * FITS + (int)offer->fit;
}

static int compare_offers(gconstpointer first, gconstpointer second)
{
    return rank_of(*(const ObjectOffer *const *)first) - rank_of(*(const ObjectOffer *const *)second);
}

/* One key does the work of several like it, and what a whole table has does for each of its partitions. */
static bool may_serve_twice(const ObjectOffer *offer)
{
    const bool is_key = offer->source->kind != OBJECT_CHECK && !goes_by_name(offer->source);
    const bool serves_partition =
        offer->source->text[OBJECT_PARTITION] != NULL && offer->target->text[OBJECT_PARTITION] == NULL;
    return offer->likeness.status != OBJECT_DIFFER && (is_key || serves_partition);
}

static void choose(ObjectMatching *matching)
{
    g_ptr_array_sort(matching->offers, compare_offers);
    for (guint i = 0; i < matching->offers->len; i++) {
        ObjectOffer *offer = matching->offers->pdata[i];
        if (g_hash_table_contains(matching->taken, offer->target) && !may_serve_twice(offer))
            continue;
        const bool is_open = !g_hash_table_contains(matching->chosen, offer->source);
        if (is_open)
            g_hash_table_insert(matching->chosen, (gpointer)offer->source, offer);
        if (is_open || may_serve_twice(offer))
            g_hash_table_add(matching->taken, (gpointer)offer->target);
    }
}

void object_matching_report(ObjectMatching *matching, const GPtrArray *sources)
{
    choose(matching);
    for (guint i = 0; i < sources->len; i++) {
        const DbObject *source = sources->pdata[i];
        const ObjectOffer *offer = g_hash_table_lookup(matching->chosen, source);
        if (offer == NULL) {
            g_autofree char *absence = object_absence(matching->migration, matching->pair, source);
            migration_add_unfound(matching->migration, matching->pair, source, absence);
            continue;
        }
        g_autoptr(GString) message = g_string_new(offer->likeness.message);
        if (goes_by_name(source) && name_fit_is_rewritten(offer->fit))
            g_string_append_printf(message, "; the target calls it %s", offer->target->text[OBJECT_NAME]);
        migration_add(matching->migration, matching->pair, source, offer->likeness.status, message->str);
    }
}

const DbObject *object_matching_copy(const ObjectMatching *matching, const DbObject *source)
{
    const ObjectOffer *offer = g_hash_table_lookup(matching->chosen, source);
    return offer != NULL ? offer->target : NULL;
}

bool object_matching_explains(const ObjectMatching *matching, const DbObject *target)
{
    return g_hash_table_contains(matching->taken, target);
}
