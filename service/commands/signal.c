#include "common/terminal.h"
#include "service/commands/subject.h"

static bool read_signal(const Invocation *call, const Subject *subject, Signal *signal, GError **error)
{
    if (!subject->signals)
        return FAIL(error, ERROR_USAGE, "%s has no `signals`: add signals = { url = \"redis://HOST:6379/0\"; };",
                    subject->config->path);
    if (!subject->table->signal)
        return FAIL(error, ERROR_USAGE, "%s has signal = false, so nothing would read its signal",
                    subject->table->spec.id);
    if (option_given(call, "running") && option_given(call, "failed"))
        return FAIL(error, ERROR_USAGE, "a sync is either --running or --failed");
    if (option_given(call, "rows") && subject->partitions->len > 1)
        return FAIL(error, ERROR_USAGE, "--rows is the count of one partition, and --date names %u",
                    subject->partitions->len);
    *signal = signal_none();
    signal->status = option_given(call, "failed") ? SIGNAL_FAILED : SIGNAL_SUCCESS;
    if (option_given(call, "running"))
        signal->status = SIGNAL_RUNNING;
    signal->quiet = option_given(call, "no-alert");
    return option_integer(call, "rows", 0, INT64_MAX, &signal->rows, error) &&
           option_instant(call, "as-of", subject->config->timezone, &signal->as_of, error);
}

static ExitStatus send_signal(const Invocation *call, GError **error)
{
    g_autoptr(Subject) subject = subject_load(call, NEEDS_SIGNALS | NEEDS_NO_HISTORY | NEEDS_NO_TABLES, true, error);
    Signal signal;
    if (!subject || !read_signal(call, subject, &signal, error))
        return EXIT_ERROR;
    const char *id = subject->table->spec.id;
    json_t *sent = json_array();
    for (guint i = 0; i < subject->partitions->len; i++) {
        Partition partition = g_array_index(subject->partitions, Partition, i);
        signal_stamp(&signal);
        if (!signals_write(subject->signals, id, partition, &signal, error)) {
            json_decref(sent);
            return EXIT_ERROR;
        }
        char label[PARTITION_LABEL_SIZE];
        const char *status = signal_status_name(signal.status);
        json_array_append_new(sent,
                              json_pack("{ss ss ss ss}", "table", id, "partition", partition_label(partition, label),
                                        "status", status, "sync_id", signal.sync_id));
        if (!call->json)
            terminal_print(stdout, STYLE_PLAIN, "%s %s: signalled %s\n", id, label, status);
    }
    if (call->json)
        command_print_json(json_pack("{sO}", "signals", sent));
    json_decref(sent);
    return EXIT_PASSED;
}

const Command command_signal = {
    .name = "signal",
    .arguments = "TABLE --date D",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Say that a table's sync has finished, begun or failed",
    .examples = "  odsrecon signal orders --date 2026-12-24 --running\n"
                "  odsrecon signal orders --date 2026-12-24 --rows 48210 --as-of 2026-12-25T00:30:00+08:00\n",
    .options =
        (const CommandOption[]){
            {"date", "D", DATE_HELP},
            {"running", NULL, "The sync has begun, which closes the gate"},
            {"failed", NULL, "The sync has failed"},
            {"rows", "N", "How many rows it loaded"},
            {"as-of", "TIME", "When it read the source; default now"},
            {"no-alert", NULL, "A backfill: check it, and alert nobody"},
            {0},
        },
    .run = send_signal,
};
