/*
 * The history keeps an error only as text. Each that arose while rows were read says so, as in
 * "reading shop.orders: " or "hashing shop.orders: ", and what follows may quote a row.
 */
#pragma once

/* The text with a notice in place of what may quote a row. NULL if nothing in it may. */
char *read_error_withhold(const char *text);
