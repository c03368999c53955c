// The kiosk's business: take a payment, vend once, and reverse what may not have been vended.
#ifndef KIOSK_VENDING_H
#define KIOSK_VENDING_H

#include <tillonce/core.h>

// Unfinished at one time. Each may need a second intent, for its reversal.
#define VENDING_SALES 4

// A second press for an order joins the first. `again` pays anew for an order that has failed.
void vending_buy(tillonce_core *core, const char *order, long amount, bool again);

// Nothing is vended for the order, and whatever it is charged goes back.
void vending_customer_left(tillonce_core *core, const char *order);

// The drop sensor's verdict on the running motor.
void vending_motor_stopped(tillonce_core *core, bool dropped);

// Deals with one outcome, and gives true if there was one. Otherwise it may shorten `sleep_ms`.
bool vending_poll(tillonce_core *core, uint32_t *sleep_ms);

bool vending_motor_runs(void);

#endif
