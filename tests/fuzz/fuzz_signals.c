/* Any bytes as a signal. One that is valid means the same after odsrecon has stamped it and written it back. */
#include "checks/model/signal.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Signal signal = signal_parse((const char *)data, size, fuzz_zone());
    g_assert((signal.status == SIGNAL_NONE) == (size == 0));
    g_assert((signal.status == SIGNAL_INVALID) == (*signal.problem != '\0'));
    if (signal.status == SIGNAL_NONE || signal.status == SIGNAL_INVALID)
        return 0;

    signal_stamp(&signal);
    g_autofree char *earlier = fuzz_text(data, size);
    g_autofree char *text = signal_format(&signal, earlier);
    const Signal again = signal_parse(text, strlen(text), fuzz_zone());
    g_assert(again.status == signal.status && again.rows == signal.rows && again.as_of == signal.as_of);
    g_assert(again.quiet == signal.quiet && g_str_equal(again.sync_id, signal.sync_id));
    return 0;
}
