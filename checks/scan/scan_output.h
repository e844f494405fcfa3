/* What reading some rows leaves behind. */
#pragma once

#include "checks/scan/hash_partitions.h"

#include <stdio.h>

typedef struct {
    int64_t rows;
    Pile *entries;  /* a record for each row: see encoder.h */
    Pile *measures; /* see tally.h */
} Harvest;

Harvest harvest_empty(Spill *spill);
void harvest_clear(Harvest *harvest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harvest, harvest_clear)

/* Empties `other`, whose piles are sealed. */
void harvest_absorb(Harvest *harvest, Harvest *other);

/* Both are false on any fault, and loading then leaves `harvest` partly filled. */
bool harvest_save(const Harvest *harvest, FILE *file);
bool harvest_load(Harvest *harvest, FILE *file);
