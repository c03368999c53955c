// The buttons, display and motor, behind a UART that carries lines of words.
#ifndef KIOSK_PANEL_H
#define KIOSK_PANEL_H

#include <tillonce/types.h>

typedef struct panel_event {
    const char *name;
    const char *order; // "" unless it is up to 32 letters, digits and "-_."
    long amount;       // 0 unless it is a number
} panel_event;

// The texts are valid until the next call.
bool panel_next(panel_event *event);

__attribute__((format(printf, 1, 2))) void panel_say(const char *format, ...);

// Shows the error and stops, unless there is none. A watchdog would then reset a real board.
void panel_require(const char *what, tillonce_error error);

#endif
