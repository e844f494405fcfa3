/* The config that `init` prints. */
#pragma once

#include "service/setup/proposal.h"

/* `passwords` are as they were typed, or NULL. */
char *init_config_text(DbPool *const connections[SIDES], const char *const passwords[SIDES],
                       const GPtrArray *proposals);
