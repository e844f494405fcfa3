/* HOST:PORT, where `serve` listens. */
#pragma once

#include "common/error.h"

#include <gio/gio.h>

/* HOST is an IPv4 address, an IPv6 one in brackets, or localhost. No name is looked up. */
GInetSocketAddress *listen_address_parse(const char *text, GError **error);
char *listen_address_text(GInetSocketAddress *address);
