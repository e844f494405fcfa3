#include "common/grid.h"

#include "common/format.h"

enum { GAP = 2 };

typedef struct {
    char *text;
    Style style;
} GridCell;

typedef struct {
    bool right;
    bool used;
    size_t width;
} GridColumn;

struct Grid {
    GArray *columns;
    GArray *cells; /* the headings first */
    bool has_headings;
};

static void clear_cell(void *cell)
{
    g_free(((GridCell *)cell)->text);
}

Grid *grid_new(const char *heading, ...)
{
    Grid *grid = g_new0(Grid, 1);
    grid->columns = g_array_new(false, false, sizeof(GridColumn));
    grid->cells = g_array_new(false, false, sizeof(GridCell));
    g_array_set_clear_func(grid->cells, clear_cell);
    va_list headings;
    va_start(headings, heading);
    for (; heading; heading = va_arg(headings, const char *)) {
        GridColumn column = {.right = *heading == '>'};
        GridCell cell = {.text = terminal_safe(heading + column.right), .style = STYLE_DIM};
        column.width = terminal_width(cell.text);
        grid->has_headings |= column.width > 0;
        g_array_append_val(grid->columns, column);
        g_array_append_val(grid->cells, cell);
    }
    va_end(headings);
    return grid;
}

void grid_add_text(Grid *grid, Style style, const char *text)
{
    GridColumn *column = &g_array_index(grid->columns, GridColumn, grid->cells->len % grid->columns->len);
    GridCell cell = {.text = terminal_safe(text ? text : ""), .style = style};
    column->used |= *cell.text != '\0';
    column->width = MAX(column->width, terminal_width(cell.text));
    g_array_append_val(grid->cells, cell);
}

void grid_add(Grid *grid, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    grid_add_text(grid, style, text);
}

void grid_add_count(Grid *grid, Style style, int64_t count)
{
    grid_add_text(grid, style, count < 0 ? "-" : show_count(count).text);
}

/* `spaces` is padding not yet written. It is written only before text, so that no line has trailing spaces. */
static void print_row(const Grid *grid, guint first, FILE *stream, size_t spaces)
{
    for (guint i = 0; i < grid->columns->len && first + i < grid->cells->len; i++) {
        const GridColumn *column = &g_array_index(grid->columns, GridColumn, i);
        const GridCell *cell = &g_array_index(grid->cells, GridCell, first + i);
        if (!column->used)
            continue;
        size_t padding = column->width - terminal_width(cell->text);
        spaces += column->right ? padding : 0;
        if (*cell->text) {
            fprintf(stream, "%*s", (int)spaces, "");
            terminal_print(stream, cell->style, "%s", cell->text);
            spaces = 0;
        }
        spaces += (column->right ? 0 : padding) + GAP;
    }
    fputc('\n', stream);
}

void grid_print(const Grid *grid, FILE *stream, int indent)
{
    guint width = grid->columns->len;
    if (grid->cells->len == width)
        return;
    for (guint first = grid->has_headings ? 0 : width; first < grid->cells->len; first += width)
        print_row(grid, first, stream, (size_t)indent);
}

void grid_free(Grid *grid)
{
    if (!grid)
        return;
    g_array_unref(grid->columns);
    g_array_unref(grid->cells);
    g_free(grid);
}
