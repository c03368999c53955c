#include "input.h"

#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Above what any store takes; it only keeps a wrong file from being read to its end.
enum {
    FILE_MAX = 8 * 1024 * 1024
};

// A copy without what editors and shells add: a byte-order mark, and blanks at either end.
static char *saved_text_clean(const char *text) {
    static const char mark[] = "\xEF\xBB\xBF";
    static const char blanks[] = " \t\r\n";
    if (strncmp(text, mark, strlen(mark)) == 0) {
        text += strlen(mark);
    }
    text += strspn(text, blanks);
    size_t size = strlen(text);
    while (size > 0 && strchr(blanks, text[size - 1])) {
        size--;
    }
    return allocated(strndup(text, size));
}

// Reads the whole stream into `body`, or says why it cannot be one.
static const char *stream_read(FILE *stream, char **body) {
    char *bytes = allocated(malloc(FILE_MAX + 2));
    size_t size = fread(bytes, 1, FILE_MAX + 1, stream);
    bytes[size] = '\0';
    const char *problem = NULL;
    if (ferror(stream)) {
        problem = strerror(errno);
    } else if (size > FILE_MAX) {
        problem = "it is too large, over 8 MiB";
    } else if (strlen(bytes) != size) {
        problem = "it has NUL bytes, as UTF-16 does; save it as UTF-8";
    } else {
        *body = saved_text_clean(bytes);
        problem = **body ? NULL : "it is empty; to send no body, give '' as the value";
    }
    free(bytes);
    return problem;
}

char *input_body(const char *option, const char *value) {
    if (value[0] != '@') {
        return allocated(strdup(value));
    }
    char *body = NULL;
    FILE *stream = strcmp(value, "@-") == 0 ? stdin : fopen(value + 1, "rb");
    const char *problem = stream ? stream_read(stream, &body) : strerror(errno);
    if (stream && stream != stdin) {
        fclose(stream);
    }
    if (problem) {
        complain("%s %s: %s", option, value, problem);
        free(body);
        return NULL;
    }
    return body;
}

static bool is_json(const char *content_type) {
    return content_type && strstr(content_type, "json");
}

char *input_body_empty(const char *content_type) {
    return allocated(strdup(is_json(content_type) ? "{}" : ""));
}

void input_body_check(const char *body, const char *content_type) {
    if (!*body || !is_json(content_type)) {
        return;
    }
    json_error_t error;
    json_t *parsed =
        json_loads(body, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!parsed) {
        // Not jansson's own words, which quote the body.
        complain(
            "warning: the body is not JSON in UTF-8 (line %d, column %d); it is taken as it is",
            error.line, error.column);
    }
    json_decref(parsed);
}

char *input_token(void) {
    const char *saved = getenv("TILLONCE_TOKEN");
    char *token = saved_text_clean(saved ? saved : "");
    if (!*token) {
        free(token);
        return NULL;
    }
    return token;
}
