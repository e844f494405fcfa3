/* How bad a finding is, in rising order. */
#pragma once

typedef enum { SEVERITY_NONE, SEVERITY_MINOR, SEVERITY_WARNING, SEVERITY_CRITICAL } Severity;
