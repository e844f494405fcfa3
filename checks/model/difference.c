#include "checks/model/difference.h"

static char *copy_text(const char *text)
{
    return text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

static void field_free(gpointer data)
{
    Field *field = data;
    g_free(field->name);
    g_free(field->value);
    g_free(field);
}

static void column_difference_free(gpointer data)
{
    ColumnDifference *column = data;
    g_free(column->name);
    g_free(column->value[SOURCE]);
    g_free(column->value[TARGET]);
    g_free(column);
}

Difference *difference_new(DifferenceKind kind)
{
    Difference *difference = g_new(Difference, 1);
    *difference = (Difference){.kind = kind, .columns = g_ptr_array_new_with_free_func(column_difference_free)};
    return difference;
}

void difference_free(Difference *difference)
{
    if (difference == NULL)
        return;
    g_free(difference->shard);
    g_clear_pointer(&difference->key, g_ptr_array_unref);
    g_ptr_array_unref(difference->columns);
    g_free(difference);
}

void difference_add_column(Difference *difference, const char *name, const char *source, const char *target)
{
    const ColumnDifference column = {.name = copy_text(name), .value = {copy_text(source), copy_text(target)}};
    g_ptr_array_add(difference->columns, g_memdup2(&column, sizeof column));
}

GPtrArray *fields_new(void)
{
    return g_ptr_array_new_with_free_func(field_free);
}

void fields_add(GPtrArray *fields, const char *name, const char *value)
{
    const Field field = {.name = copy_text(name), .value = copy_text(value)};
    g_ptr_array_add(fields, g_memdup2(&field, sizeof field));
}
