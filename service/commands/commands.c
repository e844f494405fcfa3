#include "service/commands/command.h"

// clang-format off
/* Each is a `const Command command_NAME`. */
#define EACH_COMMAND(X) \
    X(run) \
    X(tick) \
    X(serve) \
    X(diff) \
    X(signal) \
    X(gate) \
    X(accept) \
    X(waive) \
    X(history) \
    X(trend) \
    X(report) \
    X(repair) \
    X(init) \
    X(validate) \
    X(explain) \
    X(alert_test) \
    X(alert_list) \
    X(alert_drop) \
    X(ack) \
    X(silence) \
    X(generate) \
    /* the end */
// clang-format on

#define DECLARE(name) extern const Command command_##name;
#define LIST(name) &command_##name,

EACH_COMMAND(DECLARE)

const Command *const commands[] = {EACH_COMMAND(LIST) NULL};
