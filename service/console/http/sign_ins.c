#include "service/console/http/sign_ins.h"

#include "service/console/http/user_tokens.h"

#include <string.h>

typedef struct {
    Fingerprint id;
    Fingerprint name;
    Fingerprint token;
    int64_t until;
} SignIn;

static GMutex lock;
static GQueue newest_first = G_QUEUE_INIT;

static void end(GList *link)
{
    g_free(link->data);
    g_queue_delete_link(&newest_first, link);
}

static GList *find(const char *id)
{
    const Fingerprint wanted = fingerprint_of(id);
    GList *link = newest_first.head;
    while (link && !fingerprint_equal(((const SignIn *)link->data)->id, wanted))
        link = link->next;
    return link;
}

static void end_old_sign_ins(Fingerprint name, int64_t now)
{
    int of_user = 0;
    for (GList *link = newest_first.head, *next = NULL; link; link = next) {
        const SignIn *sign_in = link->data;
        const bool is_users = fingerprint_equal(sign_in->name, name);
        next = link->next;
        of_user += is_users;
        if (sign_in->until <= now || (is_users && of_user > MAX_SIGN_INS_OF_USER))
            end(link);
    }
}

char *sign_in_begin(const ConsoleUser *user, int64_t now)
{
    char *id = random_secret();
    const SignIn sign_in = {.id = fingerprint_of(id),
                            .name = fingerprint_of(user->name),
                            .token = fingerprint_of(user->token),
                            .until = now + SIGN_IN_LIFE};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_queue_push_head(&newest_first, g_memdup2(&sign_in, sizeof sign_in));
    end_old_sign_ins(sign_in.name, now);
    return id;
}

const ConsoleUser *sign_in_user(const ConsoleSettings *console, const char *id, int64_t now)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    GList *link = find(id);
    if (!link)
        return NULL;
    const SignIn *sign_in = link->data;
    const ConsoleUser *user = user_with_token(console, sign_in->token);
    if (user && sign_in->until > now && fingerprint_equal(sign_in->name, fingerprint_of(user->name)))
        return user;
    end(link);
    return NULL;
}

void sign_in_end(const char *id)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    GList *link = find(id);
    if (link)
        end(link);
}

char *sign_in_form_token(const char *id)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)id, strlen(id), "form", -1);
}
