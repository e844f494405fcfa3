#include "service/reports/signoff/provenance.h"

#include "common/host.h"
#include "common/units.h"
#include "service/reports/signoff/shown_url.h"

/* Null for NULL. */
static json_t *text_json(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

Provenance *provenance_new(const char *command, const char *version, const char *host, int64_t started_at)
{
    Provenance *provenance = g_new(Provenance, 1);
    *provenance = (Provenance){.command = g_utf8_make_valid(command, -1),
                               .version = g_utf8_make_valid(version, -1),
                               .host = g_utf8_make_valid(host, -1),
                               .started_at = started_at};
    return provenance;
}

Provenance *provenance_of_diff(char *const *arguments, int64_t started_at)
{
    g_autofree char *host = host_name();
    Provenance *provenance = provenance_new("diff", ODSRECON_VERSION, host, started_at);
    provenance->tables = json_array();
    provenance->options = json_object();
    provenance->given = json_object();
    for (Side side = SOURCE; side < SIDES; side++)
        provenance->url[side] = url_for_report(arguments[side]);
    for (char *const *table = arguments + SIDES; *table; table++)
        json_array_append_new(provenance->tables, text_json(*table));
    return provenance;
}

void provenance_free(Provenance *provenance)
{
    if (!provenance)
        return;
    for (Side side = SOURCE; side < SIDES; side++) {
        g_free(provenance->url[side]);
        identity_clear(&provenance->side[side]);
    }
    json_decref(provenance->tables);
    json_decref(provenance->options);
    json_decref(provenance->given);
    g_free(provenance->command);
    g_free(provenance->version);
    g_free(provenance->host);
    g_free(provenance);
}

void provenance_set_option(Provenance *provenance, const char *name, const char *value, bool given)
{
    json_object_set_new(provenance->options, name, text_json(value));
    if (given)
        json_object_set_new(provenance->given, name, json_true());
}

const char *provenance_given_option(const Provenance *provenance, const char *name)
{
    return json_object_get(provenance->given, name) ? json_text_member(provenance->options, name) : NULL;
}

static json_t *side_json(const Provenance *provenance, Side side)
{
    json_t *facts = json_pack("{ss}", "url", provenance->url[side]);
    for (IdentityFact fact = 0; fact < IDENTITY_FACTS; fact++)
        json_object_set_new(facts, identity_fact_name(fact), text_json(provenance->side[side].fact[fact]));
    return facts;
}

json_t *provenance_json(const Provenance *provenance)
{
    json_t *given = json_array();
    for (void *at = json_object_iter(provenance->given); at; at = json_object_iter_next(provenance->given, at))
        json_array_append_new(given, json_string(json_object_iter_key(at)));
    g_autofree char *start = instant_text(provenance->started_at);
    g_autofree char *end = instant_text(provenance->finished_at);
    return json_pack("{ss ss ss ss so so sO sO so}", "version", provenance->version, "host", provenance->host,
                     "started_at", start, "finished_at", end, "source", side_json(provenance, SOURCE), "target",
                     side_json(provenance, TARGET), "tables_given", provenance->tables, "options", provenance->options,
                     "options_given", given);
}

/* 2026-12-25 08:30:15 UTC+08:00. A zone's name would not do in the hour that repeats. */
static json_t *time_json(int64_t micros, GTimeZone *zone)
{
    if (!micros)
        return json_null();
    g_autofree char *wall = instant_local_text(micros, zone);
    g_autoptr(GString) offset = g_string_new(NULL);
    moment_append_offset(offset, zone_offset_at(zone, micros / G_USEC_PER_SEC));
    return json_sprintf("%s UTC%s", wall, offset->str);
}

static json_t *options_values(const Provenance *provenance)
{
    json_t *given = json_array();
    json_t *defaults = json_array();
    json_t *unset = json_array();
    for (void *at = json_object_iter(provenance->options); at; at = json_object_iter_next(provenance->options, at)) {
        const char *name = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        json_t *list = json_object_get(provenance->given, name) ? given : json_is_null(value) ? unset : defaults;
        json_array_append_new(list, json_pack("{ss sO}", "name", name, "value", value));
    }
    return json_pack("{sO so so so}", "tables", provenance->tables, "given", given, "defaults", defaults, "unset",
                     unset);
}

json_t *provenance_page_values(const Provenance *provenance, GTimeZone *zone)
{
    json_t *values = json_pack("{ss ss ss so so}", "command", provenance->command, "version", provenance->version,
                               "host", provenance->host, "started_at", time_json(provenance->started_at, zone),
                               "finished_at", time_json(provenance->finished_at, zone));
    if (provenance->options)
        json_object_update_new(values, json_pack("{so so so}", "source", side_json(provenance, SOURCE), "target",
                                                 side_json(provenance, TARGET), "options", options_values(provenance)));
    return values;
}
