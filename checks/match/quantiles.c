#include "checks/match/quantiles.h"

#include "checks/values/number.h"
#include "common/spool.h"

enum { BATCH_BINS = 512 };

typedef struct {
    double value;
    int64_t count[SIDES];
} Bin;

struct Quantiles {
    Spool *bins; /* Bin: as they were added, or once `sorted`, one for each value, in order */
    Bin last;    /* not yet spooled; a value's counts tend to come together */
    bool sorted;
    int64_t count[SIDES];
    bool coarse;
};

static int compare_bins(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    const Bin *first = a;
    const Bin *second = b;
    return (first->value > second->value) - (first->value < second->value);
}

Quantiles *quantiles_new(void)
{
    Quantiles *quantiles = g_new0(Quantiles, 1);
    quantiles->bins = spool_new();
    return quantiles;
}

void quantiles_free(Quantiles *quantiles)
{
    if (quantiles != NULL)
        spool_free(quantiles->bins);
    g_free(quantiles);
}

static void spool_last(Quantiles *quantiles)
{
    if (quantiles->last.count[SOURCE] + quantiles->last.count[TARGET] > 0)
        spool_append(quantiles->bins, &quantiles->last, sizeof(Bin));
}

void quantiles_add(Quantiles *quantiles, Side side, double value, int64_t count)
{
    if (value != quantiles->last.value) {
        spool_last(quantiles);
        quantiles->last = (Bin){.value = value};
    }
    quantiles->last.count[side] += count;
    quantiles->count[side] += count;
}

/* Returns how many of `batch` it filled, from that position on: 0 at the end. */
static size_t read_bins(const Spool *bins, size_t position, Bin batch[BATCH_BINS])
{
    const size_t count = MIN(spool_length(bins) / sizeof(Bin) - position, BATCH_BINS);
    spool_read(bins, position * sizeof(Bin), batch, count * sizeof(Bin));
    return count;
}

/* The tree is from a Bin to itself. */
static void merge_bin(GTree *tree, Bin added, bool coarse)
{
    if (coarse) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_snprintf(text, sizeof text, "%.*e", COARSE_DIGITS - 1, added.value);
        added.value = strtod(text, NULL);
    }
    Bin *bin = g_tree_lookup(tree, &added);
    if (bin == NULL) {
        bin = g_memdup2(&added, sizeof added);
        g_tree_insert(tree, bin, bin);
        return;
    }
    for (Side side = SOURCE; side < SIDES; side++)
        bin->count[side] += added.count[side];
}

/* NULL if there are too many values to keep exactly. */
static GTree *merge_bins(const Spool *bins, bool coarse)
{
    g_autoptr(GTree) tree = g_tree_new_full(compare_bins, NULL, g_free, NULL);
    Bin batch[BATCH_BINS];
    for (size_t position = 0, count = 0; (count = read_bins(bins, position, batch)) > 0; position += count) {
        for (size_t i = 0; i < count; i++)
            merge_bin(tree, batch[i], coarse);
        if (!coarse && g_tree_nnodes(tree) > MAX_EXACT_VALUES)
            return NULL;
    }
    return g_steal_pointer(&tree);
}

static void sort_bins(Quantiles *quantiles)
{
    if (quantiles->sorted)
        return;
    spool_last(quantiles);
    g_autoptr(GTree) tree = merge_bins(quantiles->bins, false);
    quantiles->coarse = tree == NULL;
    if (quantiles->coarse)
        tree = merge_bins(quantiles->bins, true);
    spool_free(quantiles->bins);
    quantiles->bins = spool_new();
    for (GTreeNode *node = g_tree_node_first(tree); node != NULL; node = g_tree_node_next(node))
        spool_append(quantiles->bins, g_tree_node_key(node), sizeof(Bin));
    spool_seal(quantiles->bins);
    quantiles->sorted = true;
}

bool quantiles_are_coarse(Quantiles *quantiles)
{
    sort_bins(quantiles);
    return quantiles->coarse;
}

bool quantiles_at(Quantiles *quantiles, Side side, const char *share, double *value)
{
    sort_bins(quantiles);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Number number = {0};
    number_parse(share, strlen(share), true, scratch, &number);
    g_auto(Ratio) rank = ratio_of_number(&number);
    mpz_mul_si(mpq_numref(&rank), mpq_numref(&rank), quantiles->count[side]);
    mpz_cdiv_q(mpq_numref(&rank), mpq_numref(&rank), mpq_denref(&rank));
    int64_t left = MAX(mpz_get_si(mpq_numref(&rank)), 1);
    Bin batch[BATCH_BINS];
    for (size_t position = 0, count = 0; (count = read_bins(quantiles->bins, position, batch)) > 0; position += count) {
        for (size_t i = 0; i < count; i++) {
            *value = batch[i].value;
            left -= batch[i].count[side];
            if (left <= 0)
                return true;
        }
    }
    return false;
}
