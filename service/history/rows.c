#include "service/history/rows.h"

#include "common/moment.h"

#include <string.h>

Arg arg_text(const char *text)
{
    return (Arg){.kind = text ? ARG_TEXT : ARG_NULL, .text = text};
}

Arg arg_optional(const char *text)
{
    return (Arg){.kind = text ? ARG_TEXT : ARG_NULL, .optional = text != NULL, .text = text};
}

Arg arg_int(int64_t integer)
{
    return (Arg){.kind = ARG_INTEGER, .integer = integer};
}

Arg arg_count(int64_t count)
{
    return (Arg){.kind = count < 0 ? ARG_NULL : ARG_INTEGER, .integer = count};
}

Arg arg_real(double real)
{
    return (Arg){.kind = ARG_REAL, .real = real};
}

Arg arg_time(int64_t micros)
{
    return (Arg){.kind = micros ? ARG_TIME : ARG_NULL, .integer = micros};
}

size_t args_count(const Arg *args)
{
    size_t count = 0;
    while (args[count].kind != ARG_END)
        count++;
    return count;
}

size_t args_size(const Arg *args)
{
    size_t size = sizeof *args;
    for (; args->kind != ARG_END; args++)
        size += sizeof *args + (args->kind == ARG_TEXT ? strlen(args->text) + 1 : 0);
    return size;
}

Arg *args_copy(const Arg *args)
{
    const size_t count = args_count(args);
    Arg *copy = memcpy(g_malloc(args_size(args)), args, (count + 1) * sizeof *args);
    char *texts = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind != ARG_TEXT)
            continue;
        copy[i].text = texts;
        texts = g_stpcpy(texts, args[i].text) + 1;
    }
    return copy;
}

Rows *rows_new(void)
{
    Rows *rows = g_new0(Rows, 1);
    rows->cells = g_ptr_array_new_with_free_func(g_free);
    return rows;
}

const char *rows_text(const Rows *rows, size_t row, size_t column)
{
    return rows->cells->pdata[row * rows->width + column];
}

int64_t rows_int(const Rows *rows, size_t row, size_t column)
{
    const char *text = rows_text(rows, row, column);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

int64_t rows_count(const Rows *rows, size_t row, size_t column)
{
    return rows_text(rows, row, column) ? rows_int(rows, row, column) : -1;
}

double rows_real(const Rows *rows, size_t row, size_t column)
{
    const char *text = rows_text(rows, row, column);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

int64_t rows_time(const Rows *rows, size_t row, size_t column)
{
    const char *text = rows_text(rows, row, column);
    Moment moment = {0};
    if (!text || moment_parse(text, strlen(text), &moment) == MOMENT_INVALID || !moment_is_finite(moment))
        return 0;
    return moment.seconds * G_USEC_PER_SEC + moment.picos / (PICOS_PER_SECOND / G_USEC_PER_SEC);
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    g_ptr_array_unref(rows->cells);
    g_free(rows);
}
