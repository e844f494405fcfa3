/* A partition's page: the one that an alert leads to. */
#pragma once

#include "service/console/pages/partition_forms.h"

bool page_partition(ConsoleRequest *request, ConsoleResponse *response, GError **error);

/* The same page in answer to one of its forms. `refusal` may be NULL. */
bool partition_page_respond(ConsoleRequest *request, const FormRefusal *refusal, ConsoleResponse *response,
                            GError **error);
