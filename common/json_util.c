#include "common/json_util.h"

const char *json_text_member(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}
