#include "service/setup/init.h"

#include "common/json_util.h"
#include "service/commands/command.h"
#include "service/config/connections.h"
#include "service/setup/datax/datax.h"

typedef struct {
    GTimeZone *timezone;
    ConnectionSpec side[SIDES];
} InitSettings;

static const Setting side_settings[] = {
    {SETTING("password", SETTING_TEXT, ConnectionSpec, password), .secret = true, .flag = true,
     .help = "The password, as ${NAME} or ${file:PATH}"},
    {SETTING("keytab", SETTING_TEXT, ConnectionSpec, keytab), .flag = true,
     .help = "Kerberos keys for Hive, in place of the ticket cache"},
    {SETTING("ca_file", SETTING_TEXT, ConnectionSpec, ca_file), .flag = true,
     .help = "Certificates to trust in place of the system's"},
    {SETTING("dialect", SETTING_TEXT, ConnectionSpec, dialect), .flag = true,
     .help = "The SQL to speak, such as generic"},
    {0},
};

static const Setting init_settings[] = {
    {SETTING("timezone", SETTING_ZONE, InitSettings, timezone), .fallback = "UTC", .flag = true,
     .help = "Where the business day starts; default UTC"},
    {SETTING("source", SETTING_GROUP, InitSettings, side[SOURCE]), .members = side_settings},
    {SETTING("target", SETTING_GROUP, InitSettings, side[TARGET]), .members = side_settings},
    {0},
};

static const CommandOption options[] = {
    {"datax", "FOLDER", "Start from the DataX job files in this folder, in place of two URLs"},
    {"param", "NAME=VALUE", "With --datax: the value of a variable in the jobs; may be repeated"},
    {"warehouse", "URL", "With --datax: the server that reads the tables under HDFS paths"},
    {0},
};

static bool check_arguments(const Invocation *call, GError **error)
{
    if (option_given(call, "datax"))
        return call->argument_count == 0 || FAIL(error, ERROR_USAGE, "--datax takes the place of the two URLs");
    if (option_given(call, "param") || option_given(call, "warehouse"))
        return FAIL(error, ERROR_USAGE, "--param and --warehouse need --datax");
    return call->argument_count == SIDES ||
           FAIL(error, ERROR_USAGE, "too few arguments. Write: odsrecon init %s", call->command->arguments);
}

static bool read_settings(const Invocation *call, SettingsReader *reader, InitSettings *settings, GError **error)
{
    settings_default(reader, init_settings, settings);
    for (Side side = SOURCE; side < SIDES; side++)
        settings->side[side] = connection_spec_default(side_name(side), NULL, NULL);
    if (call->argument_count > 0 && !connections_from_urls(call->arguments, settings->side, error))
        return false;
    if (!option_settings(call, reader, init_settings, settings, error))
        return false;
    settings->side[SOURCE].timezone = settings->side[TARGET].timezone = settings->timezone;
    return true;
}

/* Warns of each job that has no entry, and adds it to `listed`. */
static char *propose_from_jobs(const Invocation *call, const InitSettings *settings, const char *const passwords[SIDES],
                               json_t *listed, GError **error)
{
    const DataxRequest request = {.folder = option_text(call, "datax"),
                                  .parameters = option_values(call, "param"),
                                  .warehouse = option_text(call, "warehouse"),
                                  .side = {settings->side[SOURCE], settings->side[TARGET]},
                                  .passwords = {passwords[SOURCE], passwords[TARGET]}};
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(g_free);
    char *text = datax_propose_config(&request, unused, error);
    for (guint i = 0; i < unused->len; i++) {
        g_warning("could not use %s", (const char *)unused->pdata[i]);
        g_autofree char *line = g_utf8_make_valid(unused->pdata[i], -1);
        g_auto(GStrv) parts = g_strsplit(line, ": ", 2);
        json_array_append_new(listed, json_pack("{ssss?}", "file", parts[0], "cause", parts[1]));
    }
    return text;
}

static ExitStatus init(const Invocation *call, GError **error)
{
    g_autoptr(SettingsReader) reader = settings_reader_new();
    InitSettings settings = {0};
    if (!check_arguments(call, error) || !read_settings(call, reader, &settings, error))
        return EXIT_ERROR;
    const char *const passwords[SIDES] = {option_text(call, "source-password"), option_text(call, "target-password")};
    g_autoptr(json_t) unused = option_given(call, "datax") ? json_array() : NULL;
    g_autofree char *text = unused ? propose_from_jobs(call, &settings, passwords, unused, error)
                                   : init_propose_config(settings.side, passwords, error);
    if (!text)
        return EXIT_ERROR;
    if (call->json)
        command_print_json(json_pack("{sssO*}", "config", text, "unused_jobs", unused));
    else
        fputs(text, stdout);
    return EXIT_PASSED;
}

const Command command_init = {
    .name = "init",
    .arguments = "SOURCE_URL TARGET_URL",
    .min_arguments = 0,
    .max_arguments = 2,
    .summary = "Look at both databases, and print a config to start from",
    .examples = "  odsrecon init mysql://recon@db1/shop postgresql://recon@dw/warehouse > odsrecon.conf\n"
                "  odsrecon init \"$SHOP\" \"$DW\" --timezone Asia/Shanghai --source-password '${file:shop.secret}'\n"
                "  odsrecon init --datax /opt/datax/job --timezone Asia/Shanghai > odsrecon.conf\n",
    .options = options,
    .settings = init_settings,
    .run = init,
};
