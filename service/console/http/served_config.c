#include "service/console/http/served_config.h"

#include <stdatomic.h>

struct ConfigGeneration {
    Config *config;
    atomic_uint references;
};

const Config *config_generation_config(const ConfigGeneration *generation)
{
    return generation->config;
}

ConfigGeneration *config_generation_ref(ConfigGeneration *generation)
{
    generation->references++;
    return generation;
}

void config_generation_unref(ConfigGeneration *generation)
{
    if (!generation || --generation->references > 0)
        return;
    config_free(generation->config);
    g_free(generation);
}

void served_config_replace(ServedConfig *served, Config *config)
{
    ConfigGeneration *next = g_new(ConfigGeneration, 1);
    *next = (ConfigGeneration){.config = config, .references = 1};
    g_mutex_lock(&served->mutex);
    ConfigGeneration *previous = served->generation;
    served->generation = next;
    g_mutex_unlock(&served->mutex);
    served->state = SERVED_CURRENT;
    config_generation_unref(previous);
}

ConfigGeneration *served_config_get(ServedConfig *served)
{
    g_mutex_lock(&served->mutex);
    ConfigGeneration *generation = config_generation_ref(served->generation);
    g_mutex_unlock(&served->mutex);
    return generation;
}

void served_config_clear(ServedConfig *served)
{
    g_clear_pointer(&served->generation, config_generation_unref);
    g_mutex_clear(&served->mutex);
}
