#include "service/config/partition_settings.h"

#include "common/units.h"

#include <string.h>

static bool check_format(const char *text, GError **error)
{
    if (strcmp(text, "epoch_s") == 0 || strcmp(text, "epoch_ms") == 0 || strcmp(text, "epoch_us") == 0)
        return true;
    g_autofree char *sample = strchr(text, '%') ? partition_format((Partition){0}, text) : NULL;
    return sample ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not a format, such as %%Y%%m%%d, epoch_s, epoch_ms or epoch_us", text);
}

static bool parse_offset(const char *text, void *field, GError **error)
{
    GTimeSpan span = 0;
    if (!duration_parse(text + (*text == '-' || *text == '+'), &span, error))
        return false;
    *(GTimeSpan *)field = *text == '-' ? -span : span;
    return true;
}

static const Setting column_settings[] = {
    {SETTING("column", SETTING_TEXT, PartitionColumn, column), .required = true, .help = "The column's name"},
    {SETTING("format", SETTING_TEXT, PartitionColumn, format), .check = check_format, .help = "Its own format"},
    {SETTING("offset", SETTING_CUSTOM, PartitionColumn, offset), .parse = parse_offset,
     .help = "Added to the partition's time: 1d for a run date"},
    {0},
};

static void read_side(SettingsReader *reader, const config_setting_t *node, void *field)
{
    GArray *columns = g_array_new(false, false, sizeof(PartitionColumn));
    *(GArray **)field = settings_keep(reader, columns, (GDestroyNotify)g_array_unref);
    bool several = config_setting_is_list(node) || config_setting_is_array(node);
    unsigned count = several ? (unsigned)config_setting_length(node) : 1;
    if (count == 0)
        settings_problem(reader, node, "this names no column");
    for (unsigned i = 0; i < count; i++) {
        const config_setting_t *item = several ? config_setting_get_elem(node, i) : node;
        PartitionColumn column = {0};
        if (config_setting_is_group(item))
            settings_read(reader, item, column_settings, &column);
        else
            column.column = settings_text(reader, item, false);
        g_array_append_val(columns, column);
    }
}

const Setting partition_settings[] = {
    {SETTING("source", SETTING_CUSTOM, PartitionSettings, side[SOURCE]), .read = read_side, .members = column_settings,
     .help = "The source's column, or a list of them"},
    {SETTING("target", SETTING_CUSTOM, PartitionSettings, side[TARGET]), .read = read_side, .members = column_settings,
     .help = "The target's column, or a list of them"},
    {SETTING("format", SETTING_TEXT, PartitionSettings, format), .check = check_format,
     .help = "How text and integer columns spell the partition"},
    {SETTING("grain", SETTING_CHOICE, PartitionSettings, grain), CHOICES("day", "hour"),
     .help = "Whether a partition is a day or an hour"},
    {0},
};

void partition_settings_read(SettingsReader *reader, const config_setting_t *node, void *field)
{
    PartitionSettings *partition = field;
    *partition = (PartitionSettings){.grain = GRAIN_DAY};
    if (config_setting_is_group(node)) {
        settings_read(reader, node, partition_settings, partition);
    } else if (config_setting_type(node) != CONFIG_TYPE_BOOL || config_setting_get_bool(node)) {
        read_side(reader, node, &partition->side[SOURCE]);
        partition->side[TARGET] = partition->side[SOURCE];
    }
    for (Side side = SOURCE; side < SIDES; side++) {
        for (guint i = 0; partition->side[side] && i < partition->side[side]->len; i++) {
            PartitionColumn *column = &g_array_index(partition->side[side], PartitionColumn, i);
            if (!column->format)
                column->format = partition->format;
        }
    }
}
