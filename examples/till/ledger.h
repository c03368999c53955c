// A look at the server's own books, which a real till would not have.
#ifndef TILL_LEDGER_H
#define TILL_LEDGER_H

void ledger_show(const char *server_url, const char *token);

#endif
