// Bodies and credentials, read as people really save them.
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

// The body that an option's value gives: itself, @FILE or @-. free() it. On NULL it has said why.
char *input_body(const char *option, const char *value);

// Warns of a body that will be labelled as JSON and is not. Only the server can refuse it.
void input_body_check(const char *body, const char *content_type);

// TILLONCE_TOKEN, or NULL if that is unset or blank. free() it.
char *input_token(void);

// A body of this type that has no fields; free() it.
char *input_body_empty(const char *content_type);

#endif
