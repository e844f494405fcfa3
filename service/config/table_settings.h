/* The settings of one entry of `tables`, of a profile, and of `defaults`. */
#pragma once

#include "checks/model/rule.h"
#include "service/config/setting.h"

typedef enum { BASELINE_SOURCE, BASELINE_SIGNAL, BASELINE_NONE } Baseline;
typedef enum { EVERY_PARTITION, EVERY_HOUR, EVERY_DAY, EVERY_WEEK } Cadence;

/* "04:00", the first such time once the partition has ended, or "+20m" after its end. */
typedef struct {
    enum { DUE_UNSET, DUE_CLOCK, DUE_AFTER_END } kind;
    GTimeSpan span; /* from midnight, or from the end */
} DueTime;

typedef struct {
    const char *format;
    Grain grain;
    GArray *side[SIDES]; /* PartitionColumn */
} PartitionSettings;

typedef struct {
    TableSpec spec;
    const config_setting_t *node; /* its entry; NULL in `diff` */
    const GPtrArray *profiles;    /* config_setting_t: those laid over `defaults`, in order; NULL in `diff` */
    int position;                 /* of its entry in `tables` */
    bool discovered;              /* by a glob */
    bool assumed;                 /* a glob would give it, but the source was not asked whether it exists */
    const char *runbook;          /* this and `job_url` have placeholders: see table_links.h */
    const char *job_url;
    char **source_names; /* globs on the connections' names */
    const char *target_name;
    PartitionSettings partition;
    enum { SCHEMA_COMPATIBLE, SCHEMA_EXACT } schema;

    int32_t priority; /* 1 is checked first */
    bool signal;      /* false also where the config has no `signals` */
    Cadence every;
    GDateWeekday weekday;
    DueTime at;
    DueTime deadline;
    GTimeSpan lag; /* negative if not set */
    GTimeSpan revisit;
    GTimeSpan max_age;
    Baseline baseline;
    int32_t escalate_after; /* days; 0: never */
    double unusual_size;    /* a factor; 0: never */
    bool learn;
} TableConfig;

extern const Setting table_settings[];

TableConfig table_config_default(SettingsReader *reader);

/* Whether the table's entry, or one of its profiles, has this setting. */
bool table_config_sets(const TableConfig *table, const char *name);

/* Works out `spec` from the settings that only the service has, and refuses those that contradict each other. */
MUST_CHECK bool table_config_finish(TableConfig *table, GError **error);
