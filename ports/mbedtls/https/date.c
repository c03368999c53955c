#include "date.h"

#include <stdlib.h>
#include <string.h>

int64_t tlh_date_seconds(int year, int month, int day, int hour, int minute, int second) {
    // A year that starts in March has its leap day last.
    int years = month > 2 ? year : year - 1;
    int months = (month + 9) % 12;
    int days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
    return (int64_t)(days - 719469) * 86400 + hour * 3600 + minute * 60 + second;
}

static int number_at(const char *text) {
    return (int)strtol(text, NULL, 10);
}

uint32_t tlh_date_parse(const char *text) {
    static const char form[] = "..., 00 ... 0000 00:00:00 GMT";
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    if (strlen(text) != sizeof form - 1) {
        return 0;
    }
    for (size_t i = 0; form[i] != '\0'; i++) {
        if (form[i] == '0' ? text[i] < '0' || text[i] > '9'
                           : form[i] != '.' && form[i] != text[i]) {
            return 0;
        }
    }
    int month = 0;
    while (month < 12 && memcmp(&months[3 * month], text + 8, 3) != 0) {
        month++;
    }
    int day = number_at(text + 5);
    int hour = number_at(text + 17);
    int minute = number_at(text + 20);
    int second = number_at(text + 23);
    if (month == 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 60) {
        return 0;
    }
    int64_t seconds = tlh_date_seconds(number_at(text + 12), month + 1, day, hour, minute, second);
    return seconds > 0 && seconds <= UINT32_MAX ? (uint32_t)seconds : 0;
}
