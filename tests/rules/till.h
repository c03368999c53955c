// The till: it calls the real rules as the engine does, and does what they say.
#ifndef TILLONCE_TESTS_RULES_TILL_H
#define TILLONCE_TESTS_RULES_TILL_H

#include "../../sdk/core/engine/change.h"
#include "world.h"

struct world till_submit(const struct model *model, enum parent parent, bool after_other_sales);

// TLO_WAIT if the till is off, or the intent has ended.
tlo_plan till_plan(const struct model *model, const struct world *world);
// False if the plan is to wait, or there is no room for its request.
bool till_act(const struct model *model, struct world *world, tlo_plan plan);

// These take the place of a request in the scene.
void till_connect(const struct model *model, struct world *world, size_t index);
void till_end_request(const struct model *model, struct world *world, size_t index,
                      enum answer answer);

void till_tick(struct world *world);
void till_learn_time(struct world *world);
void till_wait_offline(struct world *world);
void till_hear_of_parent(struct world *world, enum parent parent);

void till_cancel(const struct model *model, struct world *world);
void till_renew_credentials(struct world *world);
void till_change_token(struct world *world, enum token token);
// False if the library refuses.
bool till_resolve(const struct model *model, struct world *world, tillonce_state state);

void till_shut_down(const struct model *model, struct world *world);
void till_lose_power(const struct model *model, struct world *world);
void till_boot(const struct model *model, struct world *world, bool knows_time, tlo_trust trust);
// The disk goes back to just after the submit, and the till knows nothing of what came later.
void till_roll_back(struct world *world, bool parked, bool unseen);
// For a till that has just started: its endpoint has a new URL.
void till_move(struct world *world, bool to_other_record);

#endif
