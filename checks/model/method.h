/* Whether rows are hashed here, as they arrive, or by their server. */
#pragma once

typedef enum { METHOD_AUTO, METHOD_STREAM, METHOD_PUSHDOWN } Method;
