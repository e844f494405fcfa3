/* The config that `init` prints. */
#pragma once

#include "service/setup/proposal.h"

char *init_config_text(const InitRequest *request, const GPtrArray *proposals);
