#include "checks/match/quantiles.h"

#include "checks/values/number.h"

typedef struct {
    double value;
    int64_t count[SIDES];
} Bin;

struct Quantiles {
    GTree *bins; /* Bin to itself */
    int64_t count[SIDES];
    bool coarse;
};

static int compare_bins(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    const Bin *first = a;
    const Bin *second = b;
    return (first->value > second->value) - (first->value < second->value);
}

static GTree *bins_new(void)
{
    return g_tree_new_full(compare_bins, NULL, g_free, NULL);
}

Quantiles *quantiles_new(void)
{
    Quantiles *quantiles = g_new0(Quantiles, 1);
    quantiles->bins = bins_new();
    return quantiles;
}

void quantiles_free(Quantiles *quantiles)
{
    if (quantiles != NULL)
        g_tree_unref(quantiles->bins);
    g_free(quantiles);
}

static Bin *bin_for(const Quantiles *quantiles, double value)
{
    if (quantiles->coarse) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_snprintf(text, sizeof text, "%.*e", COARSE_DIGITS - 1, value);
        value = strtod(text, NULL);
    }
    const Bin wanted = {.value = value};
    Bin *bin = g_tree_lookup(quantiles->bins, &wanted);
    if (bin == NULL) {
        bin = g_memdup2(&wanted, sizeof wanted);
        g_tree_insert(quantiles->bins, bin, bin);
    }
    return bin;
}

static void coarsen(Quantiles *quantiles)
{
    g_autoptr(GTree) fine = quantiles->bins;
    quantiles->bins = bins_new();
    quantiles->coarse = true;
    for (GTreeNode *node = g_tree_node_first(fine); node != NULL; node = g_tree_node_next(node)) {
        const Bin *old = g_tree_node_key(node);
        Bin *bin = bin_for(quantiles, old->value);
        for (Side side = SOURCE; side < SIDES; side++)
            bin->count[side] += old->count[side];
    }
}

void quantiles_add(Quantiles *quantiles, Side side, double value, int64_t count)
{
    bin_for(quantiles, value)->count[side] += count;
    quantiles->count[side] += count;
    if (!quantiles->coarse && g_tree_nnodes(quantiles->bins) > MAX_EXACT_VALUES)
        coarsen(quantiles);
}

bool quantiles_are_coarse(const Quantiles *quantiles)
{
    return quantiles->coarse;
}

bool quantiles_at(const Quantiles *quantiles, Side side, const char *share, double *value)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    Number number = {0};
    number_parse(share, strlen(share), true, scratch, &number);
    g_auto(Ratio) rank = ratio_of_number(&number);
    mpz_mul_si(mpq_numref(&rank), mpq_numref(&rank), quantiles->count[side]);
    mpz_cdiv_q(mpq_numref(&rank), mpq_numref(&rank), mpq_denref(&rank));
    int64_t left = MAX(mpz_get_si(mpq_numref(&rank)), 1);
    for (GTreeNode *node = g_tree_node_first(quantiles->bins); node != NULL; node = g_tree_node_next(node)) {
        const Bin *bin = g_tree_node_key(node);
        *value = bin->value;
        left -= bin->count[side];
        if (left <= 0)
            return true;
    }
    return false;
}
