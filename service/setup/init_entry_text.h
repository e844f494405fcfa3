/* One table's settings, as text that begins with a space. */
#pragma once

#include "service/setup/proposal.h"

/* Either name may be NULL. A `created_column` alone has no effect, so it is then written as a comment. */
void init_write_row_times(GString *out, const char *created, const char *updated);

/* How it is loaded, which many tables may share: its partition, and the times and flag of its rows. */
void init_write_load(GString *out, const Proposal *proposal);

/* A word for that, from which a profile's name is made. Static. */
const char *init_load_name(const Proposal *proposal);

/* The rest, but for its name, connections, target table and rules. */
void init_write_comparison(GString *out, const Proposal *proposal);

/* A comment with its doubts, then its evidence. The caller makes it printable. */
void init_write_evidence(GString *out, const Proposal *proposal);
