// Calendar dates as Unix seconds, for C libraries that have no timegm() or strptime().
#ifndef TILLONCE_HTTPS_DATE_H
#define TILLONCE_HTTPS_DATE_H

#include <stdint.h>

int64_t tlh_date_seconds(int year, int month, int day, int hour, int minute, int second);

// Reads "Sun, 06 Nov 1994 08:49:37 GMT", the one form that servers may send. 0 for anything else.
uint32_t tlh_date_parse(const char *text);

#endif
