// What the easy API does for a store in a file, done for a till on an emulated one.
#ifndef TILLONCE_TESTS_TILL_UPKEEP_H
#define TILLONCE_TESTS_TILL_UPKEEP_H

#include "till.h"

// Takes erasing one block further, if it is due.
void till_erase_some(till *self);
// Erases all that is due, and checks that the disk holds no text of an acknowledged sale.
void till_erase_all(till *self);
// Moves the open store to a medium of twice the size. False if the new one was made to fail.
bool till_grow(till *self);

#endif
