/* The config that `serve` answers by. A reload puts another in its place, and each lives until its last reader ends. */
#pragma once

#include "service/config/config.h"

typedef struct ConfigGeneration ConfigGeneration;

const Config *config_generation_config(const ConfigGeneration *generation);
ConfigGeneration *config_generation_ref(ConfigGeneration *generation);
void config_generation_unref(ConfigGeneration *generation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigGeneration, config_generation_unref)

/* How the config that is served stands to its files. */
typedef enum {
    SERVED_CURRENT,
    SERVED_STALE,    /* the files have changed, and are wrong */
    SERVED_OBSOLETE, /* the same, but ticks can use them, and they name another history or other signals */
} ServedState;

/* Thread-safe. Start with {0}, and served_config_replace(). */
typedef struct {
    GMutex mutex;
    ConfigGeneration *generation;
    _Atomic ServedState state;
} ServedConfig;

/* Takes the config. */
void served_config_replace(ServedConfig *served, Config *config);

/* A new reference. */
ConfigGeneration *served_config_get(ServedConfig *served);

void served_config_clear(ServedConfig *served);
