// The money as the server has it, and as the till has it. The two should agree.
#ifndef TILL_LEDGER_H
#define TILL_LEDGER_H

#include <tillonce/tillonce.h>

// A look at the server's own books, which a real till would not have.
void ledger_show(const char *server_url, const char *token);

// A line for each currency.
void totals_show(tillonce_client *client);

#endif
