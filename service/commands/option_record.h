/* Records the options that a command ran with, for a reader who does not see its command line. */
#pragma once

#include "service/commands/command.h"
#include "service/reports/signoff/provenance.h"

/*
 * Adds the command's own options and its settings, whose values are in `record`. One that was given is kept as it was
 * typed, so a ${…} in it is not expanded. A secret becomes ***.
 */
void option_record_all(const Invocation *call, const void *record, Provenance *provenance);

/* For an option whose value only the command can work out. It replaces what was recorded. */
void option_record(const Invocation *call, const char *name, const char *value, Provenance *provenance);
