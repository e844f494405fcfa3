#include "service/console/pages/form_posts.h"

#include "alerting/console_links.h"
#include "common/json_util.h"
#include "common/secret.h"
#include "service/actions/accept_action.h"
#include "service/actions/ack_action.h"
#include "service/actions/check_action.h"
#include "service/actions/silence_action.h"
#include "service/actions/waive_action.h"
#include "service/console/http/console_action.h"
#include "service/console/pages/partition_page.h"

#include <string.h>

#define REPEAT_WINDOW G_TIME_SPAN_MINUTE

typedef struct {
    LoggedKind form;
    LoggedKind logged_as;
    ActionFunction action;
    GHashTable *options;
} FormPost;

/* The last of each form that was acted on. Its mutex makes a second tap wait for the first, and then do nothing. */
static struct {
    GMutex mutex;
    char digest[65];
    int64_t until; /* on the monotonic clock */
} last_sent[LOGGED_KINDS];

bool form_read_reason(const ConsoleRequest *request, GHashTable *options, ConsoleResponse *response, GError **error)
{
    g_autofree char *reason = g_strdup(request_field(request, "reason"));
    if (!reason || !*g_strstrip(reason))
        return REFUSE(response, HTTP_BAD_REQUEST, error, "give a reason, which is kept in the history");
    action_options_add(options, "reason", reason);
    return true;
}

static bool act(const ConsoleRequest *request, const FormPost *post, ConsoleResponse *response, GError **error)
{
    if (!form_read_reason(request, post->options, response, error))
        return false;
    g_autoptr(json_t) reply =
        console_action_run(request, post->action, request->arguments[0], post->options, response, error);
    if (reply && post->form == LOGGED_ACK && json_array_size(json_object_get(reply, "incidents")) == 0)
        return REFUSE(response, HTTP_CONFLICT, error, "this partition has no open incident any more");
    return reply != NULL;
}

/* Each drawing of a page has its own `form_id`, so the same body comes twice only from the same form. */
static bool act_once(const ConsoleRequest *request, const FormPost *post, ConsoleResponse *response, GError **error)
{
    if (!request_field(request, "form_id"))
        return act(request, post, response, error);
    g_autofree char *sent = g_strjoin("\n", request->user->name, request->path, request->body->str, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, sent, -1);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&last_sent[post->form].mutex);
    if (g_str_equal(last_sent[post->form].digest, digest) && g_get_monotonic_time() < last_sent[post->form].until)
        return true;
    if (!act(request, post, response, error))
        return false;
    g_strlcpy(last_sent[post->form].digest, digest, sizeof last_sent[post->form].digest);
    last_sent[post->form].until = g_get_monotonic_time() + REPEAT_WINDOW;
    return true;
}

/* If the page cannot be drawn either, the refusal is still what the user needs to read. */
static bool show_refusal(ConsoleRequest *request, LoggedKind form, const GError *cause, ConsoleResponse *response,
                         GError **error)
{
    g_autofree char *scrubbed = secret_scrub(cause->message);
    g_autofree char *message = g_utf8_make_valid(scrubbed, -1);
    const FormRefusal refusal = {.form = form, .status = response->status, .message = message};
    g_autoptr(GError) failure = NULL;
    return partition_page_respond(request, &refusal, response, &failure) ||
           REFUSE(response, refusal.status, error, "%s", message);
}

static bool submit(ConsoleRequest *request, const FormPost *post, ConsoleResponse *response, GError **error)
{
    /* An action would take a range or `yesterday` too, but a form is of one partition. */
    Partition partition;
    if (!partition_parse(request->arguments[1], &partition, NULL))
        return REFUSE(response, HTTP_NOT_FOUND, error, "there is nothing at this address");
    g_autoptr(GError) cause = NULL;
    if (!act_once(request, post, response, &cause))
        return show_refusal(request, post->form, cause, response, error);
    g_autofree char *link =
        console_link_partition(request->config->console.base, request->arguments[0], request->arguments[1]);
    g_autofree char *address = g_strconcat(link, "?done=", logged_kind_name(post->logged_as), NULL);
    response_redirect(response, address);
    return true;
}

static GHashTable *options_with_date(const ConsoleRequest *request)
{
    GHashTable *options = action_options_new();
    action_options_add(options, "date", request->arguments[1]);
    return options;
}

static const char *field_or_empty(const ConsoleRequest *request, const char *name)
{
    const char *value = request_field(request, name);
    return value ? value : "";
}

bool form_ack(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = options_with_date(request);
    const FormPost post = {.form = LOGGED_ACK, .logged_as = LOGGED_ACK, .action = action_ack, .options = options};
    return submit(request, &post, response, error);
}

bool form_silence(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    const bool is_of_table = g_str_equal(field_or_empty(request, "scope"), "table");
    g_autoptr(GHashTable) options = is_of_table ? action_options_new() : options_with_date(request);
    const char *span = field_or_empty(request, "for");
    action_options_add(options, "for", span);
    const FormPost post = {.form = LOGGED_SILENCE,
                           .logged_as = g_str_equal(span, "0") ? LOGGED_END_SILENCE : LOGGED_SILENCE,
                           .action = action_silence,
                           .options = options};
    return submit(request, &post, response, error);
}

bool form_accept(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = options_with_date(request);
    action_options_add(options, "seen", field_or_empty(request, "seen"));
    const FormPost post = {
        .form = LOGGED_ACCEPT, .logged_as = LOGGED_ACCEPT, .action = action_accept, .options = options};
    return submit(request, &post, response, error);
}

/* `subject` is as in waiver_choices.h. */
bool form_waive(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = action_options_new();
    g_auto(GStrv) words = g_strsplit(field_or_empty(request, "subject"), " ", 2);
    WaiverKind kind = WAIVER_COLUMN;
    if (g_strv_length(words) == 2 && waiver_kind_parse(words[0], &kind))
        action_options_add(options, waiver_kind_name(kind), words[1]);
    action_options_add(options, "for", field_or_empty(request, "for"));
    const FormPost post = {.form = LOGGED_WAIVE, .logged_as = LOGGED_WAIVE, .action = action_waive, .options = options};
    return submit(request, &post, response, error);
}

bool form_check(ConsoleRequest *request, ConsoleResponse *response, GError **error)
{
    g_autoptr(GHashTable) options = options_with_date(request);
    const FormPost post = {.form = LOGGED_CHECK, .logged_as = LOGGED_CHECK, .action = action_check, .options = options};
    return submit(request, &post, response, error);
}
