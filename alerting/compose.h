/* A message's alerts as one text that fits a channel. */
#pragma once

#include "alerting/wording.h"

typedef struct {
    size_t max_bytes;                  /* of title and body, escaped for the service and then for JSON */
    char *(*escape)(const char *);     /* applied to each line; may be NULL */
    char *(*escape_url)(const char *); /* applied to the URL of a link in its place; may be NULL */
    guint max_in_full;                 /* past so many alerts, each gets one line */
} TextLimits;

typedef struct {
    char *title; /* one line, which begins with the program's name */
    char *body;
    char *headline;   /* of the only alert, which `body` then lacks; else NULL */
    GPtrArray *links; /* Field, a label and a URL, neither escaped: the first few, for a service that has buttons */
} ComposedText;

/* Worst first. What does not fit is counted in a last line. */
ComposedText *compose_text(const Message *message, Language language, TextLimits limits);
void composed_text_free(ComposedText *composed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ComposedText, composed_text_free)

/* The words for a message of a channel that does not group alerts: of its one alert, or of its late syncs. */
Wording *compose_wording(const Message *message, Language language);

/* Title and body in one. */
char *compose_plain_text(const Message *message, Language language, TextLimits limits);
