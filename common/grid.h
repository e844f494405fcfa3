/* A table of aligned columns, for a terminal. */
#pragma once

#include "common/terminal.h"

typedef struct Grid Grid;

/* grid_new("TABLE", ">ROWS", NULL): > aligns a column right. If all headings are empty, they take no line. */
Grid *grid_new(const char *heading, ...) G_GNUC_NULL_TERMINATED;

/* Fills the next cell, row by row. */
void grid_add(Grid *grid, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void grid_add_text(Grid *grid, Style style, const char *text); /* NULL leaves it empty */
void grid_add_count(Grid *grid, Style style, int64_t count);   /* a negative one shows as - */

/* Leaves out each column whose cells are all empty. */
void grid_print(const Grid *grid, FILE *stream, int indent);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)
