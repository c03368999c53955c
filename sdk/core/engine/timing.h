// The core's time, and what it journals about the clock and the network for its next run.
#ifndef TILLONCE_ENGINE_TIMING_H
#define TILLONCE_ENGINE_TIMING_H

#include "state.h"

void tlo_timing_advance(tillonce_core *core, const tillonce_time *now);
// Does nothing unless there is news.
void tlo_timing_save(tillonce_core *core);
// A tlo_record_visitor for the open, with the core as its context.
void tlo_timing_recall(void *context, tlo_record *record);
// Takes the Date of an answer that took this long.
void tlo_timing_learn_date(tillonce_core *core, uint32_t date, uint32_t taken_ms);
// Notes the latest request's account, for new intents to expect. It is saved with the rest.
void tlo_timing_learn_caller(tillonce_core *core, tlo_caller caller);

#endif
