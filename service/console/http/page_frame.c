#include "service/console/http/page_frame.h"

#include "service/console/http/row_values.h"
#include "service/console/http/sign_ins.h"

#include <string.h>

#define LANGUAGE_COOKIE "odsrecon_language"
#define LANGUAGE_COOKIE_LIFE (365 * G_TIME_SPAN_DAY)

static const char *const language_codes[LANGUAGES] = {[LANGUAGE_EN] = "en", [LANGUAGE_ZH] = "zh"};

static void add_parameter(GString *address, const char *name, const char *value)
{
    g_string_append_c(address, strchr(address->str, '?') ? '&' : '?');
    g_string_append_uri_escaped(address, name, NULL, false);
    g_string_append_c(address, '=');
    g_string_append_uri_escaped(address, value, NULL, false);
}

/* A form posts to one segment below its page; only the sign-in page posts to itself. */
static char *page_path(const ConsoleRequest *request)
{
    const char *path = request_path_below_base(request);
    const bool is_below = !request_only_reads(request) && !g_str_equal(path, "/sign-in");
    const char *last = strrchr(path, '/');
    return is_below && last ? g_strndup(path, (size_t)(last - path)) : g_strdup(path);
}

char *page_address(const ConsoleRequest *request)
{
    GString *address = g_string_new(request->config->console.base);
    g_autofree char *path = page_path(request);
    /* With two slashes, it would name another site. */
    g_string_append_c(address, '/');
    g_string_append_uri_escaped(address, path + strspn(path, "/"), "/%:", false);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(request->query), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const GPtrArray *values = g_hash_table_lookup(request->query, name->data);
        for (guint i = 0; i < values->len; i++)
            add_parameter(address, name->data, values->pdata[i]);
    }
    return g_string_free(address, false);
}

static bool parse_language(const char *code, Language *language)
{
    for (Language each = 0; code && each < LANGUAGES; each++) {
        if (g_ascii_strcasecmp(code, language_codes[each]) == 0) {
            *language = each;
            return true;
        }
    }
    return false;
}

/* Browsers list their languages best first. */
static Language default_language(const ConsoleRequest *request)
{
    const char *accepted = request_header(request, "accept-language");
    Language language = request->config->language;
    if (!accepted || config_setting_get_member(request->config->nodes.root, "language"))
        return language;
    g_auto(GStrv) ranges = g_strsplit(accepted, ",", -1);
    for (char **range = ranges; *range; range++) {
        g_strdelimit(g_strstrip(*range), "-; ", '\0');
        if (parse_language(*range, &language))
            break;
    }
    return language;
}

void page_choose_language(ConsoleRequest *request, ConsoleResponse *response)
{
    g_autofree char *remembered = request_cookie(request, LANGUAGE_COOKIE);
    if (parse_language(request_parameter(request, "lang"), &request->language))
        response_set_cookie(request, response, LANGUAGE_COOKIE, language_codes[request->language],
                            LANGUAGE_COOKIE_LIFE);
    else if (!parse_language(remembered, &request->language))
        request->language = default_language(request);
    g_hash_table_remove(request->query, "lang");
}

static json_t *other_language(Language shown, const char *here)
{
    const bool is_chinese = shown != LANGUAGE_ZH;
    g_autoptr(GString) link = g_string_new(here);
    add_parameter(link, "lang", language_codes[is_chinese ? LANGUAGE_ZH : LANGUAGE_EN]);
    return json_pack("{ss ss ss}", "link", link->str, "code", is_chinese ? "zh-CN" : "en", "name",
                     is_chinese ? "中文" : "English");
}

static json_t *frame_values(const ConsoleRequest *request)
{
    const ConsoleUser *user = request->user;
    g_autofree char *form_token = request->sign_in ? sign_in_form_token(request->sign_in) : NULL;
    g_autofree char *here = page_address(request);
    return json_pack("{ss ss ss ss? sb sb ss? ss so sb}", "base", request->config->console.base, "nonce",
                     request->nonce, "version", ODSRECON_VERSION, "user", user ? user->name : NULL, "is_operator",
                     user && user->role == ROLE_OPERATOR, "row_values", user && user->row_values, "form_token",
                     form_token, "here", here, "other_language", other_language(request->language, here), "old_config",
                     user && request->config_is_stale);
}

void page_respond(const ConsoleRequest *request, ConsoleResponse *response, HttpStatus status, const char *file,
                  json_t *values, const MarkupList *lists)
{
    row_values_filter_errors(request, values);
    json_object_set_new(values, "frame", frame_values(request));
    markup_write(response_begin(response, status, "text/html; charset=utf-8"), request->language, file, values, lists);
    json_decref(values);
}
