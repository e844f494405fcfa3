/* A connection's URL, fit for a report. */
#pragma once

/*
 * For a URL that db_check_url() took. It is put together from the parts that are known to be no secret, and the others
 * become ***. Nothing is searched for, so a password that is also the user's name changes nothing else.
 */
char *url_for_report(const char *url);
