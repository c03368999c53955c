// cmocka, with tests that list themselves. A program is one or more files of
//
//     STORY(lost_answer_is_looked_up) { ... }
//
// and each story starts with a fresh rig. An argument such as 'lost_*' runs only those that match.
#ifndef RIG_STORY_H
#define RIG_STORY_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

void story_add(const char *name, CMUnitTestFunction run);

#define STORY(name)                                                                                \
    static void name(void);                                                                        \
    static void name##_run(void **state) {                                                         \
        (void)state;                                                                               \
        name();                                                                                    \
    }                                                                                              \
    __attribute__((constructor)) static void name##_add(void) {                                    \
        story_add(#name, name##_run);                                                              \
    }                                                                                              \
    static void name(void)

#endif
