/* The values that go into a statement on the history, and those that come out. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    enum { ARG_END, ARG_NULL, ARG_TEXT, ARG_INTEGER, ARG_REAL, ARG_TIME } kind;
    bool optional;
    union {
        const char *text;
        int64_t integer;
        double real;
    };
} Arg;

/* store_run(store, "DELETE FROM runs WHERE id = ?", ARGS(arg_text(id)), error); NULL for no values. */
#define ARGS(...) ((const Arg[]){__VA_ARGS__, {.kind = ARG_END}})

Arg arg_text(const char *text);     /* NULL for NULL */
Arg arg_optional(const char *text); /* a text that tolerant_write.h may do without */
Arg arg_int(int64_t integer);
Arg arg_count(int64_t count); /* NULL if negative */
Arg arg_real(double real);
Arg arg_time(int64_t micros); /* Unix microseconds; NULL if 0 */

size_t args_count(const Arg *args);

/* A copy with its texts, in one block of args_size() bytes, for g_free(). */
Arg *args_copy(const Arg *args);
size_t args_size(const Arg *args);

/* A whole result. */
typedef struct {
    size_t count;
    size_t width;
    GPtrArray *cells;
} Rows;

Rows *rows_new(void);
const char *rows_text(const Rows *rows, size_t row, size_t column); /* NULL for NULL */
int64_t rows_int(const Rows *rows, size_t row, size_t column);      /* 0 for NULL */
int64_t rows_count(const Rows *rows, size_t row, size_t column);    /* -1 for NULL */
double rows_real(const Rows *rows, size_t row, size_t column);      /* 0 for NULL */
int64_t rows_time(const Rows *rows, size_t row, size_t column);     /* Unix microseconds; 0 for NULL */
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)
