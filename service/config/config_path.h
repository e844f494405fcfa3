/* How the commands that alerts and pages suggest name the config. */
#pragma once

#include "service/config/config.h"

/* Its absolute path, for -c. NULL if it is the default. */
char *config_path_for_commands(const Config *config);
