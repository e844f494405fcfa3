#include "service/actions/exit_status.h"

ExitStatus exit_status_of(Status status, Severity severity, Severity fail_on)
{
    if (status == STATUS_ERROR)
        return EXIT_ERROR;
    if (status == STATUS_WAITING)
        return EXIT_NOT_READY;
    return severity >= fail_on ? EXIT_DIFFERS : EXIT_PASSED;
}

ExitStatus exit_status_worse(ExitStatus a, ExitStatus b)
{
    static const ExitStatus order[] = {EXIT_ERROR, EXIT_DIFFERS, EXIT_NOT_READY};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (a == order[i] || b == order[i])
            return order[i];
    return EXIT_PASSED;
}
