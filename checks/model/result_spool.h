/* Keeps finished results out of memory until they are shown. */
#pragma once

#include "checks/model/result_json.h"

/*
 * Moves the result to a spool, and leaves a summary in its place: every GPtrArray in it is then NULL, and so are its
 * relations, filters and digest_layout. Does nothing to a summary.
 */
void result_spool(TableResult *result);

/* A whole copy of a result or of a summary, less its digest_layout. It shares the list of differences. */
TableResult *result_copy(const TableResult *result);

/* Adds an array of these results or summaries, whole, to the writer's open object. */
void results_write_json(JsonWriter *writer, const char *name, const GPtrArray *results);
