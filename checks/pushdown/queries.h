/* The SQL of pushdown. Rows in a cleared bucket are alike on both sides, so either side can give its figures. */
#pragma once

#include "checks/scan/tally.h"

typedef enum { FIGURE_NULL_KEYS, FIGURE_DISTINCT_KEYS, FIGURE_PEAK, FIGURE_SUM, FIGURE_SUMMED_ROWS } FigureKind;

typedef struct {
    FigureKind kind;
    Side side;
    size_t position; /* the Peak, or the sum */
    size_t column;
} Figure;

/* Each row of a bucket query starts with these, and goes on with that side's figures. */
enum { CELL_BUCKET, CELL_ROWS, CELL_CHECKSUM, FIXED_CELLS };

typedef struct {
    const Plan *plan;
    HashKind hash;
    uint32_t buckets; /* a prime */
    GArray *figures;  /* Figure */
    bool keys_are_unique;
    Side group_side; /* the one that can total groups exactly */
} Recipe;

/* Chooses the figures. Returns why the check cannot be pushed down, or NULL; the caller frees it. */
char *recipe_complete(Recipe *recipe);

char *recipe_bucket(const Recipe *recipe, const Relation *relation);
Sql *recipe_bucket_query(const Recipe *recipe, Side side, const Relation *relation, size_t *width);

/* Rows of: the group's columns, its rows, and each sum with its count. */
Sql *recipe_group_query(const Recipe *recipe, const Relation *relation, const Sql *conditions, size_t *width);
