#include "common/work_owner.h"

static _Thread_local const void *current;

void work_owner_set(const void *owner)
{
    current = owner;
}

const void *work_owner(void)
{
    return current;
}
