#include "../history/repair.h"
#include "../report/report.h"
#include "entry.h"

#include <tillonce/salvage.h>

tillonce_error tillonce_check(tillonce_client *client, tillonce_check_report *report) {
    *report = (tillonce_check_report){0};
    tillonce_error error = tl_client_enter(client);
    if (error == TILLONCE_OK) {
        error = tillonce_core_check(client->core, report);
    }
    if (error == TILLONCE_OK &&
        !tl_history_verify(&client->history->sql, client->core_config.storage)) {
        error = tl_history_status(client->history);
    }
    return tl_client_leave(client, error, NULL);
}

tillonce_error tillonce_check_why(tillonce_client *client, tillonce_check_report *report,
                                  char **why) {
    return tl_why(tillonce_check(client, report), why);
}
