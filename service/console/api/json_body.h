/* The body of a POST to the API: a JSON object whose members are an action's options. */
#pragma once

#include "common/error.h"

enum { MAX_LIST_VALUES = 1000 };

typedef enum {
    MEMBER_TEXT,
    MEMBER_TEXT_OR_NUMBER,
    MEMBER_BOOLEAN,
    MEMBER_LIST, /* a text, or an array of them */
} MemberType;

typedef struct {
    const char *name; /* a body may write - for _ */
    MemberType type;
} BodyMember;

/*
 * The body as the `options` of an ActionCall, by the names of `members`, which ends with {0}. A boolean is "true" or
 * "false", and null is absent. Refuses any other member or type. No error quotes a value, which may be a row's.
 */
GHashTable *json_body_read(const GString *body, const BodyMember *members, GError **error);
