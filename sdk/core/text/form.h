// Reads a body of the type application/x-www-form-urlencoded.
#ifndef TILLONCE_FORM_H
#define TILLONCE_FORM_H

#include "../basics.h"

// Names and values are decoded. As in the JSON reader, TLO_JSON_OPAQUE marks one that is too long
// or has a NUL.
typedef void tlo_form_visitor(void *context, const char *name, const char *value);

// NULL is allowed.
bool tlo_is_form_type(const char *content_type);

void tlo_form_read(tlo_text body, tlo_form_visitor *visit, void *context);

#endif
