/* What the history calls this machine. */
#pragma once

/* $ODSRECON_HOST, or else the system's host name, as valid UTF-8. The caller frees it. */
char *host_name(void);
