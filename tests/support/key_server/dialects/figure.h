// Amounts, as the dialects write them.
#ifndef KEY_SERVER_DIALECTS_FIGURE_H
#define KEY_SERVER_DIALECTS_FIGURE_H

#include "../operation.h"

typedef enum notation {
    IN_MINOR_UNITS, // 1250
    AS_DECIMAL,     // 12.50
    AS_TEXT,        // "12.50"
} notation;

// A JSON value.
typedef struct figure {
    char text[48];
} figure;

figure figure_of(int64_t amount, const char *currency, notation how);
// The amount that was taken, which its style may make unreadable.
figure figure_taken(const takings *took, notation how);
bool is_stated(const takings *took);

#endif
