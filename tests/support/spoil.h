#ifndef TILLONCE_TESTS_SPOIL_H
#define TILLONCE_TESTS_SPOIL_H

// Sets the last byte of a struct's `reserved` room, so that a check of only its start would fail.
#define spoil_room(object) (((unsigned char *)(object).reserved)[sizeof(object).reserved - 1] = 1)

#endif
