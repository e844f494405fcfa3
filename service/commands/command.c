/* Finds the command, parses its options, and runs it. */
#include "service/commands/command.h"

#include "common/clock.h"
#include "common/json_writer.h"
#include "common/log.h"
#include "common/spool.h"
#include "service/actions/action.h"
#include "service/commands/help.h"

#include <string.h>

/* Options that take a value, so that the value is not mistaken for the command's name. */
static bool takes_value(const char *word)
{
    return g_strv_contains((const char *const[]){"-c", "--config", "--format", "--jobs", "-j", NULL}, word);
}

/* Takes the next word that is no option out of `words`. */
static char *take_word(GPtrArray *words)
{
    for (guint i = 1; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (*word != '-')
            return g_ptr_array_steal_index(words, i);
        i += takes_value(word);
    }
    return NULL;
}

static const Command *find_command(const char *name)
{
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static const Command *take_command(GPtrArray *words, const char *first, GError **error)
{
    if (find_command(first))
        return find_command(first);
    g_autofree char *prefix = g_strconcat(first, " ", NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) family = g_string_new(NULL);
    for (const Command *const *command = commands; *command; command++) {
        g_ptr_array_add(names, (char *)(*command)->name);
        if (g_str_has_prefix((*command)->name, prefix))
            g_string_append_printf(family, "%s`odsrecon %s`", family->len ? " or " : "", (*command)->name);
    }
    g_autofree char *second = family->len ? take_word(words) : NULL;
    g_autofree char *both = g_strconcat(prefix, second, NULL);
    if (find_command(both))
        return find_command(both);
    g_autofree char *suggestion = settings_suggest(names, first);
    if (family->len)
        error_set(error, ERROR_USAGE, "write %s", family->str);
    else
        error_set(error, ERROR_USAGE, "there is no command %s%s", first,
                  *suggestion ? suggestion : ". `odsrecon --help` lists them");
    return NULL;
}

static gboolean on_option(const char *spelling, const char *value, void *context, G_GNUC_UNUSED GError **error)
{
    Invocation *call = context;
    const char *name = spelling[1] == '-' ? spelling + 2 : option_long_name(spelling[1]);
    action_options_add(call->options, name, value ? value : "true");
    return true;
}

static void add_entry(GOptionGroup *group, const CommandOption *option)
{
    /* As file names, values reach us as they were typed, whatever the locale. */
    GOptionEntry entries[] = {{.long_name = option->name,
                               .short_name = option_short_name(option->name),
                               .flags = option->value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                               .arg = G_OPTION_ARG_CALLBACK,
                               .arg_data = (void *)on_option},
                              {0}};
    g_option_group_add_entries(group, entries);
}

static bool refuse_options(const Invocation *call, const GPtrArray *names, const GError *cause, GError **error)
{
    if (cause->code != G_OPTION_ERROR_UNKNOWN_OPTION)
        return FAIL(error, ERROR_USAGE, "%s", cause->message);
    const char *word = strchr(cause->message, '-');
    g_autofree char *name = word ? g_strndup(word, strcspn(word, "=")) : g_strdup("");
    g_autofree char *suggestion = settings_suggest(names, name);
    return FAIL(error, ERROR_USAGE, "%s has no option %s%s", call->command->name, name,
                *suggestion ? suggestion : ". --help lists them");
}

static bool parse_options(Invocation *call, const GArray *options, char ***words, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", call, NULL);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < options->len; i++) {
        add_entry(group, &g_array_index(options, CommandOption, i));
        g_ptr_array_add(names, g_strconcat("--", g_array_index(options, CommandOption, i).name, NULL));
    }
    GOptionEntry rest[] = {{G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &call->arguments}, {0}};
    g_option_group_add_entries(group, rest);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, words, &cause))
        return refuse_options(call, names, cause, error);
    if (!call->arguments)
        call->arguments = g_new0(char *, 1);
    call->argument_count = (int)g_strv_length(call->arguments);
    return true;
}

static bool check_call(Invocation *call, GError **error)
{
    const Command *command = call->command;
    bool too_many = command->max_arguments != ANY_NUMBER && call->argument_count > command->max_arguments;
    if (too_many || call->argument_count < command->min_arguments)
        return FAIL(error, ERROR_USAGE, "too %s arguments. Write: odsrecon %s %s", too_many ? "many" : "few",
                    command->name, command->arguments ? command->arguments : "[OPTION…]");
    const char *format = option_text(call, "format");
    call->json = format && g_ascii_strcasecmp(format, "json") == 0;
    if (format && !call->json && g_ascii_strcasecmp(format, "text") != 0)
        return FAIL(error, ERROR_USAGE, "--format: \"%s\" is not one of text, json", format);
    int64_t jobs = 0;
    if (!option_integer(call, "jobs", 1, MAX_JOBS, &jobs, error))
        return false;
    call->jobs = (uint32_t)jobs;
    return clock_init(error);
}

static ExitStatus run_command(const Command *command, const GPtrArray *words, GError **error)
{
    g_autoptr(GHashTable) given = action_options_new();
    g_autoptr(GArray) options = command_options(command);
    g_auto(GStrv) rest = g_strdupv((char **)words->pdata);
    Invocation call = {.command = command, .options = given};
    ExitStatus status = EXIT_ERROR;
    bool parsed = parse_options(&call, options, &rest, error);
    if (parsed && option_given(&call, "help")) {
        help_print_command(command);
        status = EXIT_PASSED;
    } else if (parsed && check_call(&call, error)) {
        log_init(option_given(&call, "verbose"));
        status = command->run(&call, error);
    }
    g_strfreev(call.arguments);
    return status;
}

static ExitStatus dispatch(char **argv, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, g_free, true);
    for (char **word = argv; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    g_autofree char *name = take_word(words);
    if (g_strcmp0(name, "help") == 0) {
        g_free(name);
        name = take_word(words);
        g_ptr_array_add(words, g_strdup("--help"));
    }
    if (name) {
        const Command *command = take_command(words, name, error);
        return command ? run_command(command, words, error) : EXIT_ERROR;
    }
    const char *const *options = (const char *const *)words->pdata;
    if (g_strv_contains(options, "--version") || g_strv_contains(options, "-V")) {
        puts("odsrecon " ODSRECON_VERSION);
        return EXIT_PASSED;
    }
    bool asked = g_strv_contains(options, "--help") || g_strv_contains(options, "-h");
    help_print_overview(asked ? stdout : stderr);
    return asked ? EXIT_PASSED : EXIT_ERROR;
}

ExitStatus command_main(char **argv)
{
    g_autoptr(GError) error = NULL;
    ExitStatus status = dispatch(argv, &error);
    if (!error)
        return status;
    fflush(stdout);
    log_error(error->message);
    return EXIT_ERROR;
}

const char *command_config_path(const Invocation *call)
{
    const char *path = option_given(call, "config") ? option_text(call, "config") : g_getenv("ODSRECON_CONFIG");
    return path && *path ? path : DEFAULT_CONFIG_PATH;
}

Config *command_config(const Invocation *call, ConfigNeeds needs, GError **error)
{
    const char *path = command_config_path(call);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && strcmp(path, DEFAULT_CONFIG_PATH) == 0) {
        error_set(error, ERROR_USAGE, "there is no config at %s: name one with -c, or write one with `odsrecon init`",
                  path);
        return NULL;
    }
    Config *config = config_load(path, needs, error);
    if (!config)
        return NULL;
    if (call->jobs)
        config->limits.jobs = call->jobs;
    spool_configure(config->limits.spill_dir, config->limits.memory);
    return config;
}

char *command_person(const Invocation *call)
{
    const char *person = option_given(call, "by") ? option_text(call, "by") : g_getenv("SUDO_USER");
    return g_utf8_make_valid(person && *person ? person : g_get_user_name(), -1);
}

void command_print_json(json_t *document)
{
    json_writer_add(&(JsonWriter){.out = stdout}, NULL, document);
}
