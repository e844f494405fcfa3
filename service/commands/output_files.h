/* The files that --html and --csv name. */
#pragma once

#include "service/commands/command.h"
#include "service/reports/signoff/report.h"

#define HTML_HELP "Also write the sign-off report, as one page that works offline"
#define CSV_HELP "Also write the differing rows, for a spreadsheet"

/* Whether they could be written, so that a long comparison is not lost to a mistyped folder. */
MUST_CHECK bool output_files_check(const Invocation *call, GError **error);

/* Errors in writing to `out` are left for the caller to find. */
typedef void (*ContentWriter)(FILE *out, const void *context);

/* Writes the file that the option names, if it is given: whole or not at all, and private to its owner. */
MUST_CHECK bool output_file_write(const Invocation *call, const char *option, ContentWriter write_content,
                                  const void *context, GError **error);

/* Writes the report to those of the two that the call names. */
MUST_CHECK bool output_files_write_report(const Invocation *call, const Report *report, GError **error);
