/* Telling an unusual row count from chance. */
#pragma once

#include <stdbool.h>

/* Whether `rows` is further from `usual` than a count varies by chance, which for a small table is a large share. */
bool size_differs_beyond_chance(double rows, double usual);
