#include "service/commands/help.h"

#include "common/grid.h"
#include "common/terminal.h"

#include <string.h>

static const CommandOption common_options[] = {
    {"config", "FILE", "The config; else $ODSRECON_CONFIG, else " DEFAULT_CONFIG_PATH},
    {"format", "text|json", "What to print on standard output"},
    {"jobs", "N", "Queries to run at once"},
    {"verbose", NULL, "Log each step and slice on standard error"},
    {"help", NULL, "Show the help"},
    {0},
};

static const char short_names[] = "cjvh";

char option_short_name(const char *name)
{
    for (const CommandOption *option = common_options; option->name; option++)
        if (strcmp(option->name, name) == 0 && strchr(short_names, *name))
            return *name;
    return 0;
}

const char *option_long_name(char letter)
{
    for (const CommandOption *option = common_options; option->name; option++)
        if (*option->name == letter)
            return option->name;
    return NULL;
}

const char *option_name_of(const char *prefix, const Setting *setting)
{
    g_autofree char *name = g_strconcat(prefix, *prefix ? "-" : "", setting->name, NULL);
    return g_intern_string(g_strdelimit(name, "_", '-'));
}

static const char *value_name(const Setting *setting)
{
    static const char *const names[] = {
        [SETTING_TEXT] = "TEXT",   [SETTING_LIST] = "A,B",  [SETTING_INT32] = "N",
        [SETTING_INT64] = "N",     [SETTING_SIZE] = "SIZE", [SETTING_DURATION] = "DURATION",
        [SETTING_SHARE] = "SHARE", [SETTING_ZONE] = "ZONE", [SETTING_CUSTOM] = "VALUE",
    };
    if (setting->type != SETTING_CHOICE)
        return names[setting->type];
    g_autofree char *choices = g_strjoinv("|", (char **)setting->choices);
    return g_intern_string(choices);
}

static void add_settings(GArray *options, const char *prefix, const Setting *settings)
{
    for (; settings && settings->name; settings++) {
        CommandOption option = {option_name_of(prefix, settings), value_name(settings), settings->help};
        if (settings->type == SETTING_GROUP)
            add_settings(options, option.name, settings->members);
        else if (settings->flag)
            g_array_append_val(options, option);
    }
}

static void add_options(GArray *options, const CommandOption *list)
{
    for (; list && list->name; list++)
        g_array_append_val(options, *list);
}

GArray *command_options(const Command *command)
{
    GArray *options = g_array_new(false, false, sizeof(CommandOption));
    add_options(options, command->options);
    add_settings(options, "", command->settings);
    add_options(options, common_options);
    return options;
}

static void print_options(FILE *stream, const GArray *options)
{
    g_autoptr(Grid) grid = grid_new("", "", NULL);
    for (guint i = 0; i < options->len; i++) {
        const CommandOption *option = &g_array_index(options, CommandOption, i);
        char letter[] = {'-', option_short_name(option->name), ',', ' ', '\0'};
        grid_add(grid, STYLE_PLAIN, "%s--%s%s%s", letter[1] ? letter : "", option->name, option->value ? " " : "",
                 option->value ? option->value : "");
        grid_add_text(grid, STYLE_PLAIN, option->help);
    }
    terminal_print(stream, STYLE_BOLD, "\nOptions:\n");
    grid_print(grid, stream, 2);
}

void help_print_overview(FILE *stream)
{
    fputs("Usage: odsrecon COMMAND [OPTION…]\n\n"
          "Checks that tables reached the warehouse whole, finds the rows that differ, and says why.\n",
          stream);
    g_autoptr(Grid) grid = grid_new("", "", NULL);
    for (const Command *const *command = commands; *command; command++) {
        grid_add_text(grid, STYLE_PLAIN, (*command)->name);
        grid_add_text(grid, STYLE_PLAIN, (*command)->summary);
    }
    terminal_print(stream, STYLE_BOLD, "\nCommands:\n");
    grid_print(grid, stream, 2);

    static const CommandOption version[] = {{"version", NULL, "Show the version"}, {0}};
    g_autoptr(GArray) options = command_options(&(Command){.options = version});
    print_options(stream, options);
    terminal_print(stream, STYLE_BOLD, "\nExamples:\n");
    fputs("  odsrecon diff mysql://recon@db1/shop postgresql://recon@dw/warehouse\n"
          "  odsrecon run --date yesterday\n"
          "  odsrecon run --help\n"
          "\nExit status: 0 passed, 1 differs, 2 could not check or a wrong call, 75 not ready.\n",
          stream);
}

void help_print_command(const Command *command)
{
    printf("Usage: odsrecon %s%s%s [OPTION…]\n\n%s\n", command->name, command->arguments ? " " : "",
           command->arguments ? command->arguments : "", command->summary);
    g_autoptr(GArray) options = command_options(command);
    print_options(stdout, options);
    if (command->examples) {
        terminal_print(stdout, STYLE_BOLD, "\nExamples:\n");
        printf("%s%s", command->examples, g_str_has_suffix(command->examples, "\n") ? "" : "\n");
    }
}
