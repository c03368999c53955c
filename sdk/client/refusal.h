// What a refusal adds to its error's message.
#ifndef TILLONCE_CLIENT_REFUSAL_H
#define TILLONCE_CLIENT_REFUSAL_H

#include <tillonce/profile.h>

#define TL_DETAIL_BYTES 640

// `intent` is the one that the core gave with the error. Writes nothing if there is nothing to add.
void tl_refusal_explain(char detail[TL_DETAIL_BYTES], tillonce_error error,
                        const tillonce_profile *profile, const tillonce_intent *intent);

#endif
