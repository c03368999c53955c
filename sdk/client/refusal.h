// What a refusal adds to its error's message.
#ifndef TILLONCE_CLIENT_REFUSAL_H
#define TILLONCE_CLIENT_REFUSAL_H

#include <tillonce/profile.h>

#define TL_DETAIL_BYTES 640

// `intent` is the one that the core gave with the error. Writes nothing if there is nothing to add.
void tl_refusal_explain(char detail[TL_DETAIL_BYTES], tillonce_error error,
                        const tillonce_profile *profile, const tillonce_intent *intent);

// Says why a new intent could not have the reference, which `subject` names. False if it could.
bool tl_ref_explain(char detail[TL_DETAIL_BYTES], const char *subject, const char *ref);

// What of the operation itself was refused, unless `detail` says so already.
void tl_operation_explain(char detail[TL_DETAIL_BYTES], tillonce_error error,
                          const tillonce_profile *profile, const tillonce_operation *operation);

#endif
