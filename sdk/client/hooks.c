#include "hooks.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local tl_hook *innermost;

void tl_hook_begin(tillonce_client *client, tl_hook *hook) {
    *hook = (tl_hook){.outer = innermost, .client = client};
    innermost = hook;
    client->hooks_running++;
    pthread_mutex_unlock(&client->mutex);
}

void tl_hook_end(tl_hook *hook) {
    innermost = hook->outer;
    pthread_mutex_lock(&hook->client->mutex);
    hook->client->hooks_running--;
    pthread_cond_signal(&hook->client->hook_done);
}

unsigned tl_hook_depth(const tillonce_client *client) {
    unsigned depth = 0;
    for (const tl_hook *hook = innermost; hook; hook = hook->outer) {
        depth += hook->client == client;
    }
    return depth;
}

void tl_log(tillonce_client *client, tillonce_log_level level, const char *format, ...) {
    if (!client->config.log || client->closed) {
        return;
    }
    char text[TL_LINE_BYTES];
    va_list values;
    va_start(values, format);
    tl_line_format(text, format, values);
    va_end(values);
    size_t bytes = strlen(text) + 1;
    tl_log_line *line = malloc(sizeof *line + bytes);
    if (!line) {
        return;
    }
    line->next = NULL;
    line->level = level;
    memcpy(line->text, text, bytes);
    *(client->log_first ? &client->log_last->next : &client->log_first) = line;
    client->log_last = line;
}

void tl_log_flush(tillonce_client *client) {
    while (client->log_first) {
        tl_log_line *line = client->log_first;
        client->log_first = line->next;
        tl_hook hook;
        tl_hook_begin(client, &hook);
        client->config.log(client->config.context, line->level, line->text);
        free(line);
        tl_hook_end(&hook);
    }
}
