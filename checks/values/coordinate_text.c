#include "checks/values/coordinate_text.h"

#include "checks/db/real.h"

#include <errno.h>
#include <math.h>

/* Enough for any double without an exponent. */
enum { MAX_NUMBER_BYTES = 400 };

bool coordinate_text_ends(CoordinateText *text)
{
    while (text->at < text->end && g_ascii_isspace(*text->at))
        text->at++;
    return text->at == text->end;
}

bool coordinate_text_take(CoordinateText *text, char sign)
{
    if (coordinate_text_ends(text) || *text->at != sign)
        return false;
    text->at++;
    return true;
}

CoordinateText coordinate_text_take_letters(CoordinateText *text)
{
    coordinate_text_ends(text);
    const char *start = text->at;
    while (text->at < text->end && g_ascii_isalpha(*text->at))
        text->at++;
    return (CoordinateText){.at = start, .end = text->at};
}

bool coordinate_text_take_word(CoordinateText *text, const char *word)
{
    CoordinateText rest = *text;
    const CoordinateText letters = coordinate_text_take_letters(&rest);
    const size_t length = (size_t)(letters.end - letters.at);
    if (length != strlen(word) || g_ascii_strncasecmp(letters.at, word, length) != 0)
        return false;
    *text = rest;
    return true;
}

bool coordinate_text_take_number(CoordinateText *text, double *number)
{
    coordinate_text_ends(text);
    char token[MAX_NUMBER_BYTES + 1];
    size_t length = 0;
    for (const char *at = text->at; at < text->end && (g_ascii_isalnum(*at) || *at == '.' || *at == '-' || *at == '+');
         at++) {
        if (length == MAX_NUMBER_BYTES || g_ascii_tolower(*at) == 'x') /* strtod() would take hex */
            return false;
        token[length++] = *at;
    }
    token[length] = '\0';
    char *end = NULL;
    *number = g_ascii_strtod(token, &end);
    const bool out_of_range = errno == ERANGE && (isinf(*number) || *number == 0);
    if (length == 0 || *end != '\0' || out_of_range)
        return false;
    text->at += length;
    return true;
}

void coordinate_text_append(GString *out, double coordinate)
{
    if (!isfinite(coordinate)) {
        g_string_append(out, non_finite_name(coordinate));
    } else if (coordinate == 0 || (fabs(coordinate) >= 1e-4 && fabs(coordinate) < 1e15)) {
        append_shortest_decimal(out, coordinate, false);
    } else {
        const ScientificDecimal decimal = scientific_decimal(shortest_decimal(coordinate, false));
        g_string_append_printf(out, "%se%+03d", decimal.mantissa, decimal.exponent);
    }
}
