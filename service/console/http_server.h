/* The console's HTTP server: a thread for each connection. */
#pragma once

#include "service/config/console_certificate.h"
#include "service/console/http/served_config.h"

typedef struct HttpServer HttpServer;

/* Listens at HOST:PORT, and logs where. With a `certificate` it speaks HTTPS. `served` must outlive it. */
HttpServer *http_server_start(ServedConfig *served, const char *listen, ConsoleCertificate *certificate,
                              GError **error);

/* For new connections, of a server that began with one. */
void http_server_set_certificate(HttpServer *server, ConsoleCertificate *certificate);

/* Call it several times a second. It closes connections that are overdue, and sessions that are idle. */
void http_server_tidy(HttpServer *server);

/* Once the process has been asked to stop. Replies under way get a few seconds to be sent. */
void http_server_stop(HttpServer *server);
