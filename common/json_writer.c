#include "common/json_writer.h"

#include <stdlib.h>

enum { INDENT = 2 };

static void start_line(const JsonWriter *writer)
{
    static const char spaces[] = "\n                                ";
    fwrite(spaces, 1, MIN(1 + (size_t)writer->depth * INDENT, sizeof spaces - 1), writer->out);
}

/* A line feed inside a string is escaped, so each one in the dump starts a line. */
static void write_value(const JsonWriter *writer, const json_t *value)
{
    char *dump = json_dumps(value, JSON_INDENT(INDENT) | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY);
    g_autoptr(GString) text = g_string_new(dump != NULL ? dump : "null");
    free(dump);
    g_string_replace(text, "{setValue(", "\\u007bsetValue(", 0); /* see terminal_safe() */
    const char *line = text->str;
    for (const char *end = NULL; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        fwrite(line, 1, (size_t)(end - line), writer->out);
        start_line(writer);
    }
    fputs(line, writer->out);
}

static void begin_item(const JsonWriter *writer, const char *name)
{
    if (writer->depth == 0)
        return;
    fputs(writer->has_items ? "," : "", writer->out);
    start_line(writer);
    if (name == NULL)
        return;
    g_autoptr(json_t) quoted = json_string(name);
    write_value(writer, quoted);
    fputs(": ", writer->out);
}

static void end_item(JsonWriter *writer)
{
    writer->has_items = true;
    if (writer->depth == 0)
        fputc('\n', writer->out);
}

static void open_bracket(JsonWriter *writer, const char *name, char bracket)
{
    begin_item(writer, name);
    fputc(bracket, writer->out);
    writer->depth++;
    writer->has_items = false;
}

static void close_bracket(JsonWriter *writer, char bracket)
{
    writer->depth--;
    if (writer->has_items)
        start_line(writer);
    fputc(bracket, writer->out);
    end_item(writer);
}

void json_writer_begin_object(JsonWriter *writer, const char *name)
{
    open_bracket(writer, name, '{');
}

void json_writer_begin_array(JsonWriter *writer, const char *name)
{
    open_bracket(writer, name, '[');
}

void json_writer_end_object(JsonWriter *writer)
{
    close_bracket(writer, '}');
}

void json_writer_end_array(JsonWriter *writer)
{
    close_bracket(writer, ']');
}

void json_writer_add(JsonWriter *writer, const char *name, json_t *value)
{
    begin_item(writer, name);
    write_value(writer, value);
    end_item(writer);
    json_decref(value);
}

void json_writer_add_members(JsonWriter *writer, json_t *object)
{
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at))
        json_writer_add(writer, json_object_iter_key(at), json_incref(json_object_iter_value(at)));
    json_decref(object);
}
