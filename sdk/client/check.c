#include "entry.h"

#include <tillonce/salvage.h>

tillonce_error tillonce_check(tillonce_client *client, tillonce_check_report *report) {
    *report = (tillonce_check_report){0};
    tillonce_error error = tl_client_enter(client);
    if (error == TILLONCE_OK) {
        error = tillonce_core_check(client->core, report);
    }
    return tl_client_leave(client, error, NULL);
}
