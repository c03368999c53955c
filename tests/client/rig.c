#include "rig.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <ftw.h>
#include <jansson.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct helper {
    pid_t pid;
    char url[64];
} helper;

static char folder[64];
static helper server;
static helper proxy;
static int nowhere = -1;
static char nowhere_url[64];
static pthread_mutex_t log_mutex = PTHREAD_MUTEX_INITIALIZER;
static char log_text[64 * 1024];

int rig_set_up(void **state) {
    log_text[0] = '\0';
    snprintf(folder, sizeof folder, "/tmp/tillonce-client-XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static void helper_stop(helper *process) {
    if (process->pid > 0) {
        kill(process->pid, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
    process->pid = 0;
}

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

int rig_tear_down(void **state) {
    helper_stop(&proxy);
    helper_stop(&server);
    return chdir("/") || nftw(folder, entry_remove, 8, FTW_DEPTH | FTW_PHYS);
}

// Each helper prints its URL when it is ready.
static const char *helper_start(helper *process, const char *const *arguments) {
    if (process->pid > 0) {
        return process->url;
    }
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "helpers.log",
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
    assert_int_equal(
        posix_spawn(&process->pid, arguments[0], &actions, NULL, (char *const *)arguments, environ),
        0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    assert_int_equal(fscanf(output, "%63s", process->url), 1);
    fclose(output);
    return process->url;
}

const char *rig_server(void) {
    return helper_start(&server, (const char *[]){SERVER_PROGRAM, "--port", "0", NULL});
}

const char *rig_proxy(const char *fault_rate) {
    return helper_start(&proxy, (const char *[]){PYTHON_PROGRAM, PROXY_SCRIPT, "--upstream",
                                                 rig_server(), "--faults", fault_rate, NULL});
}

int rig_socket(char url[64]) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    snprintf(url, 64, "http://127.0.0.1:%d", ntohs(address.sin_port));
    return fd;
}

const char *rig_nowhere(void) {
    if (nowhere < 0) {
        nowhere = rig_socket(nowhere_url);
    }
    return nowhere_url;
}

static json_t *ledger_fetch(void) {
    char url[96];
    snprintf(url, sizeof url, "%s/ledger", rig_server());
    FILE *body = tmpfile();
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, "demo");
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    assert_int_equal(curl_easy_perform(curl), CURLE_OK);
    curl_easy_cleanup(curl);
    rewind(body);
    json_t *ledger = json_loadf(body, 0, NULL);
    fclose(body);
    assert_true(json_is_array(json_object_get(ledger, "entries")));
    return ledger;
}

size_t rig_charges(const char *order) {
    json_t *ledger = ledger_fetch();
    json_t *entries = json_object_get(ledger, "entries");
    json_t *orders = json_object();
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *charged =
            json_string_value(json_object_get(json_array_get(entries, i), "order"));
        assert_null(json_object_get(orders, charged));
        json_object_set_new(orders, charged, json_true());
        count += !order || strcmp(order, charged) == 0;
    }
    json_decref(orders);
    json_decref(ledger);
    return count;
}

tillonce_config rig_config(const char *url) {
    tillonce_config config = tillonce_defaults(STORE, url);
    config.token = "demo";
    return config;
}

tillonce_client *rig_open(const tillonce_config *config) {
    tillonce_client *client;
    assert_ok(tillonce_open(config, &client));
    return client;
}

tillonce_client *rig_client(const char *url) {
    tillonce_config config = rig_config(url);
    return rig_open(&config);
}

const tillonce_operation *sale_make(sale *made, const char *ref, const char *simulate) {
    snprintf(made->ref, sizeof made->ref, "%s", ref);
    snprintf(made->body, sizeof made->body, "{\"amount\":1250,\"order\":\"%s\",\"simulate\":%s}",
             ref, simulate ? simulate : "{}");
    made->operation = (tillonce_operation){.ref = made->ref,
                                           .path = "/payments",
                                           .body = made->body,
                                           .amount = 1250,
                                           .currency = "SAR"};
    return &made->operation;
}

const tillonce_operation *sale_numbered(sale *made, size_t number) {
    char ref[32];
    snprintf(ref, sizeof ref, "sale-%zu", number);
    return sale_make(made, ref, NULL);
}

tillonce_intent rig_submit(tillonce_client *client, const char *ref, const char *simulate) {
    sale made;
    tillonce_intent intent;
    assert_ok(tillonce_submit(client, sale_make(&made, ref, simulate), &intent));
    return intent;
}

tillonce_intent rig_pay(tillonce_client *client, const char *ref) {
    tillonce_intent intent = rig_submit(client, ref, NULL);
    assert_ok(tillonce_wait(client, &intent, PATIENCE_MS));
    assert_string_equal(tillonce_state_name(intent.state), "succeeded");
    return intent;
}

tillonce_intent rig_find(tillonce_client *client, const char *ref) {
    tillonce_intent intent;
    assert_ok(tillonce_find(client, ref, NULL, &intent));
    return intent;
}

size_t rig_count(tillonce_client *client, const tillonce_filter *filter) {
    size_t count;
    assert_ok(tillonce_list(client, filter, NULL, &count));
    return count;
}

void rig_pause(unsigned ms) {
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
}

void rig_await(tillonce_client *client, tillonce_intent *intent, tillonce_state state,
               tillonce_reason reason) {
    uint64_t deadline = tillonce_now().monotonic_ms + PATIENCE_MS;
    do {
        assert_ok(tillonce_wait(client, intent, 1));
    } while ((intent->state != state || intent->reason != reason) &&
             !tillonce_is_over(intent->state) && tillonce_now().monotonic_ms < deadline);
    assert_string_equal(tillonce_state_name(intent->state), tillonce_state_name(state));
    assert_string_equal(tillonce_reason_name(intent->reason), tillonce_reason_name(reason));
}

bool rig_reaches(const atomic_int *number, int wanted) {
    for (int waited = 0; *number < wanted && waited < PATIENCE_MS; waited++) {
        rig_pause(1);
    }
    return *number >= wanted;
}

void rig_log(void *context, tillonce_log_level level, const char *message) {
    pthread_mutex_lock(&log_mutex);
    size_t size = strlen(log_text);
    snprintf(log_text + size, sizeof log_text - size, "<%d> %s\n", level, message);
    pthread_mutex_unlock(&log_mutex);
}

bool rig_logged(const char *text) {
    pthread_mutex_lock(&log_mutex);
    bool found = strstr(log_text, text) != NULL;
    pthread_mutex_unlock(&log_mutex);
    return found;
}

void rig_await_log(const char *text) {
    for (int waited = 0; !rig_logged(text) && waited < PATIENCE_MS; waited++) {
        rig_pause(1);
    }
    assert_true(rig_logged(text));
}

void rig_check(tillonce_error error, tillonce_error expected, const char *words, const char *file,
               int line) {
    if (error != expected || (words && !strstr(tillonce_last_error(), words))) {
        print_error("error %d, expected %d with \"%s\"; last error: %s\n", error, expected,
                    words ? words : "", tillonce_last_error());
        _fail(file, line);
        abort();
    }
}

void rig_store_remove(void) {
    unlink(STORE);
    unlink(STORE ".history");
}
