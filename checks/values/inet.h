/* IP addresses and networks. The canonical spelling is PostgreSQL's for inet: 10.0.0.1, 10.0.0.0/8, 2001:db8::1. */
#pragma once

#include "checks/values/notation.h"

extern const NotationReader inet_reader;
