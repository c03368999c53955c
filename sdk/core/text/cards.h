// Spots card data in a JSON, form or XML body.
#ifndef TILLONCE_CARDS_H
#define TILLONCE_CARDS_H

#include <stdbool.h>
#include <stddef.h>

// True if the body plainly holds a card number or a security code.
bool tlo_holds_card_data(const char *body, size_t size);

#endif
