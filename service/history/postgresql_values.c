#include "service/history/postgresql_values.h"

#include "common/units.h"
#include "service/history/text_codes.h"

#include <inttypes.h>

void value_encoder_find_untested(const ValueEncoder *encoder, const Arg *args, GHashTable *untested)
{
    for (; args->kind != ARG_END; args++) {
        if (args->kind != ARG_TEXT)
            continue;
        g_autofree char *text = g_utf8_make_valid(args->text, -1);
        for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
            const gunichar character = g_utf8_get_char(at);
            if (character >= 0x80 && !g_hash_table_contains(encoder->storable, GUINT_TO_POINTER(character)))
                g_hash_table_add(untested, GUINT_TO_POINTER(character));
        }
    }
}

/* NULL for NULL. */
static char *encode(ValueEncoder *encoder, const Arg *arg)
{
    char real[G_ASCII_DTOSTR_BUF_SIZE];
    bool coded = false;
    switch (arg->kind) {
    case ARG_TEXT: {
        char *text = text_codes_encode(arg->text, encoder->storable, &coded);
        encoder->coded_texts += coded;
        return text;
    }
    case ARG_INTEGER:
        return g_strdup_printf("%" PRId64, arg->integer);
    case ARG_REAL:
        return g_strdup(g_ascii_dtostr(real, sizeof real, arg->real));
    case ARG_TIME:
        return instant_text(arg->integer);
    default:
        return NULL;
    }
}

GPtrArray *value_encoder_row(ValueEncoder *encoder, const Arg *args)
{
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    for (; args->kind != ARG_END; args++)
        g_ptr_array_add(values, encode(encoder, args));
    return values;
}

static const Arg *cell_at(const GPtrArray *rows, guint row, size_t column)
{
    return (const Arg *)rows->pdata[row] + column;
}

static void append_element(GString *array, const char *text)
{
    if (!text) {
        g_string_append(array, "NULL");
        return;
    }
    g_string_append_c(array, '"');
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(array, '\\');
        g_string_append_c(array, *text);
    }
    g_string_append_c(array, '"');
}

GPtrArray *value_encoder_columns(ValueEncoder *encoder, const GPtrArray *rows)
{
    GPtrArray *arrays = g_ptr_array_new_with_free_func(g_free);
    const size_t width = args_count(rows->pdata[0]);
    for (size_t column = 0; column < width; column++) {
        GString *array = g_string_new(NULL);
        for (guint row = 0; row < rows->len; row++) {
            g_autofree char *text = encode(encoder, cell_at(rows, row, column));
            g_string_append_c(array, row == 0 ? '{' : ',');
            append_element(array, text);
        }
        g_ptr_array_add(arrays, g_string_free(g_string_append_c(array, '}'), false));
    }
    return arrays;
}

char *insert_columns_sql(const char *into, const GPtrArray *rows)
{
    static const char *const types[] = {[ARG_NULL] = "text",
                                        [ARG_TEXT] = "text",
                                        [ARG_INTEGER] = "bigint",
                                        [ARG_REAL] = "float8",
                                        [ARG_TIME] = "timestamptz"};
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s SELECT * FROM unnest(", into);
    const size_t width = args_count(rows->pdata[0]);
    for (size_t column = 0; column < width; column++)
        g_string_append_printf(sql, "%s$%zu::%s[]", column > 0 ? ", " : "", column + 1,
                               types[cell_at(rows, 0, column)->kind]);
    return g_string_free(g_string_append_c(sql, ')'), false);
}
