/* How a command ends. The API's gate gives each as a status of its own. */
#pragma once

#include "checks/model/result.h"

typedef enum { EXIT_PASSED = 0, EXIT_DIFFERS = 1, EXIT_ERROR = 2, EXIT_NOT_READY = 75 } ExitStatus;

ExitStatus exit_status_of(Status status, Severity severity, Severity fail_on);

/* The worse of two, in the order 2, 1, 75, 0. */
ExitStatus exit_status_worse(ExitStatus a, ExitStatus b);
