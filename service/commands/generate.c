/* The man pages and the completion script, from the tables that parse options and settings, so that none drifts. */
#include "service/commands/help.h"

#define PAGE_HEAD(name, section) ".TH " name " " section " \"\" \"odsrecon " ODSRECON_VERSION "\"\n.nh\n.ad l\n"

/* One line of a man page's text. */
static void print_roff(const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "'", "\\(aq", 0);
    g_string_replace(line, "…", "...", 0);
    printf("\\&%s\n", line->str);
}

static void print_item(const char *term, const char *value, const char *meaning)
{
    g_autofree char *head = g_strconcat(term, value ? " " : NULL, value, NULL);
    puts(".TP\n.B");
    print_roff(head);
    print_roff(meaning);
}

static void print_options(const GArray *options, guint count)
{
    for (guint i = 0; i < count; i++) {
        const CommandOption *option = &g_array_index(options, CommandOption, i);
        const char letter[] = {'-', option_short_name(option->name), ',', ' ', '\0'};
        g_autofree char *term = g_strconcat(letter[1] ? letter : "", "--", option->name, NULL);
        print_item(term, option->value, option->help);
    }
}

static void print_command(const Command *command, guint common_options)
{
    g_autofree char *title = g_strjoin(" ", command->name, command->arguments, NULL);
    g_autoptr(GArray) options = command_options(command);
    puts(".SS");
    print_roff(title);
    print_roff(command->summary);
    print_options(options, options->len - common_options);
    g_auto(GStrv) lines = g_strsplit(command->examples ? command->examples : "", "\n", -1);
    puts(".PP\n.nf");
    for (char **line = lines; *line && **line; line++)
        print_roff(*line);
    puts(".fi");
}

static void print_program_page(void)
{
    puts(PAGE_HEAD("ODSRECON", "1") ".SH NAME\nodsrecon \\- check that tables reached the warehouse whole\n"
                                    ".SH SYNOPSIS\n.B odsrecon\n.I COMMAND\n.RI [ OPTION ...]\n.SH DESCRIPTION\n"
                                    "Compares each synced partition with its source, finds the rows that differ, "
                                    "says why, records the result and alerts.\nBegin with\n.BR \"odsrecon init\" .\n"
                                    ".SH OPTIONS OF EVERY COMMAND");
    g_autoptr(GArray) common = command_options(&(Command){0});
    print_options(common, common->len);
    puts(".SH COMMANDS");
    for (const Command *const *command = commands; *command; command++)
        print_command(*command, common->len);
    puts(".SH EXIT STATUS");
    print_item("0", NULL, "Passed");
    print_item("1", NULL, "A severity at or above --fail-on");
    print_item("2", NULL, "Something could not be checked, or the call or the config is wrong");
    print_item("75", NULL, "Not ready: no signal or verdict yet, or another run holds the partition");
    puts(".SH SEE ALSO\n.BR odsrecon.conf (5),\nand the manual in share/doc/odsrecon.");
}

static void print_settings(const Setting *settings, const Setting *parent)
{
    for (const Setting *setting = settings; setting->name; setting++) {
        g_autofree char *choices = setting->choices ? g_strjoinv("|", (char **)setting->choices) : NULL;
        g_autofree char *meaning =
            g_strconcat(setting->help, setting->fallback ? "; default " : NULL, setting->fallback, NULL);
        print_item(setting->name, choices, meaning);
        /* Neighbours that take the same settings, as defaults and tables do, list them once. */
        if (setting->members && setting->members == setting[1].members) {
            printf("(as for %s)\n", setting[1].name);
        } else if (setting->members && setting->members != parent) {
            puts(".RS");
            print_settings(setting->members, settings);
            puts(".RE");
        }
    }
}

static void print_config_page(void)
{
    puts(PAGE_HEAD("ODSRECON.CONF", "5") ".SH NAME\nodsrecon.conf \\- settings of odsrecon\n.SH DESCRIPTION\n"
                                         "The file is in libconfig syntax. In any text, ${NAME} is an environment "
                                         "variable and ${file:PATH} is the content of a file.\n.SH SETTINGS");
    print_settings(config_settings, NULL);
    puts(".SH FILES\n" DEFAULT_CONFIG_PATH "\n.SH SEE ALSO\n.BR odsrecon (1),\n"
         "and docs/settings.md in share/doc/odsrecon, which has every default.");
}

/* A case of the script: the command's options, each with =CHOICES or = if it takes a value. */
static void print_completion_case(const Command *command)
{
    g_autoptr(GArray) options = command_options(command);
    printf("    *' %s '*) options='", command->name);
    for (guint i = 0; i < options->len; i++) {
        const CommandOption *option = &g_array_index(options, CommandOption, i);
        printf(" --%s%s%s", option->name, option->value ? "=" : "",
               option->value && strchr(option->value, '|') ? option->value : "");
    }
    puts("' ;;");
}

static void print_completion(void)
{
    puts("# bash completion for odsrecon\n_odsrecon() {\n"
         "    local options='' words='' second='' option before=\" ${COMP_WORDS[*]:1:COMP_CWORD-1} \"\n    case "
         "$before in");
    for (const Command *const *command = commands; *command; command++)
        print_completion_case(*command);
    fputs("    *) for option in", stdout);
    for (const Command *const *command = commands; *command; command++)
        printf(" '%s'", (*command)->name);
    puts("; do\n"
         "        [[ $option != \"$3 \"* ]] || second=\"$second ${option#* }\"\n"
         "        words=\"$words ${option%% *}\"\n"
         "    done\n"
         "    words=${second:-$words} ;;\n"
         "    esac\n"
         "    [[ $3 != -c && $3 != --config ]] || return\n"
         "    for option in $options; do\n"
         "        if [[ $option == \"$3=\"* ]]; then words=${option#*=}; break; fi\n"
         "        [[ $2 != -* ]] || words=\"$words ${option%%=*}\"\n"
         "    done\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$2\")\n"
         "}\ncomplete -o default -F _odsrecon odsrecon");
}

static ExitStatus generate(const Invocation *call, GError **error)
{
    const char *what = call->arguments[0];
    if (g_str_equal(what, "man"))
        print_program_page();
    else if (g_str_equal(what, "man-config"))
        print_config_page();
    else if (g_str_equal(what, "bash"))
        print_completion();
    else
        error_set(error, ERROR_USAGE, "\"%s\" is not one of man, man-config, bash", what);
    return EXIT_PASSED;
}

const Command command_generate = {
    .name = "generate",
    .arguments = "man|man-config|bash",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Print a man page, or the completion script for bash",
    .examples = "  source <(odsrecon generate bash)\n",
    .run = generate,
};
