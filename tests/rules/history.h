// Keeps the onlooker's record of what the till has sent and heard. It uses none of the rules.
#ifndef TILLONCE_TESTS_RULES_HISTORY_H
#define TILLONCE_TESTS_RULES_HISTORY_H

#include "world.h"

void history_note_start(struct scene *scene, tillonce_purpose purpose, tillonce_state shown);
void history_note_send(const struct model *model, struct scene *scene);
void history_note_end(const struct model *model, struct scene *scene, const struct request *request,
                      enum answer answer);
// The answer that has just come has put the intent in review.
void history_note_review(const struct model *model, struct scene *scene, enum answer answer);
void history_note_token(struct scene *scene, enum token token);
void history_note_cancel(struct scene *scene);
// The till has stopped trusting an unwitnessed proof.
void history_note_doubt(struct scene *scene);
void history_note_boot(struct scene *scene, bool proved_unsent);

#endif
