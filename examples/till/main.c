// A till to play with. examples/till/run starts it, with its server and the network between them.
#include "ledger.h"
#include "sale.h"

#include <ctype.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#define TOKEN "demo"
#define CONTROL(letter) ((letter) - '@')

static const char keys[] =
    "  1 coffee   2 sandwich   3 cake       p pay   x cancel   Enter next customer\n"
    "  c another currency                   w the customer walks away\n"
    "  n cut or mend the network            l the server's ledger   t totals   q quit";

struct shop {
    struct sale sale;
    const char *server_url;
    pid_t network; // the fault proxy
    bool offline;
};

static void network_switch(struct shop *shop) {
    shop->offline = !shop->offline;
    kill(shop->network, shop->offline ? SIGUSR1 : SIGUSR2);
    puts(shop->offline ? "  The network is cut." : "  The network is back.");
    if (!shop->offline) {
        poll(NULL, 0, 100); // for the proxy to listen again
        tillonce_network_is_back(shop->sale.client);
    }
}

// False to quit.
static bool key_handle(struct shop *shop, char key) {
    switch (key) {
    case '1':
        sale_add(&shop->sale, "coffee", 320);
        break;
    case '2':
        sale_add(&shop->sale, "sandwich", 650);
        break;
    case '3':
        sale_add(&shop->sale, "cake", 410);
        break;
    case 'p':
        sale_pay(&shop->sale);
        break;
    case 'x':
        sale_cancel(&shop->sale);
        break;
    case 'w':
        sale_abandon(&shop->sale);
        break;
    case 'c':
        sale_change_currency(&shop->sale);
        break;
    case '\n':
        sale_next(&shop->sale);
        break;
    case 'n':
        network_switch(shop);
        break;
    case 'l':
        ledger_show(shop->server_url, TOKEN);
        break;
    case 't':
        totals_show(shop->sale.client);
        break;
    case 'q':
    case CONTROL('C'):
    case CONTROL('D'):
        return false;
    default:
        puts(keys);
    }
    return true;
}

// False to quit. An arrow or function key comes as ESC and more, none of which is a command.
static bool keys_read(struct shop *shop) {
    unsigned char typed[64];
    ssize_t count = read(STDIN_FILENO, typed, sizeof typed);
    for (ssize_t i = 0; i < count; i++) {
        if (!key_handle(shop, (char)tolower(typed[i]))) {
            return false;
        }
        if (typed[i] == CONTROL('[')) {
            break;
        }
    }
    return count > 0;
}

// One thread does everything: the library's callbacks run inside tillonce_dispatch().
static void shop_run(struct shop *shop) {
    struct pollfd sources[] = {{.fd = tillonce_fd(shop->sale.client), .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLIN}};
    while (poll(sources, 2, -1) > 0 && tillonce_dispatch(shop->sale.client) == TILLONCE_OK) {
        if (sources[1].revents && !keys_read(shop)) {
            return;
        }
    }
}

int main(int argc, char **argv) {
    struct shop shop = {.network = argc == 5 ? (pid_t)strtol(argv[4], NULL, 10) : 0};
    struct termios terminal;
    if (shop.network <= 1 || tcgetattr(STDIN_FILENO, &terminal) != 0) {
        fputs(
            "Run examples/till/run in a terminal. It starts this program as\n"
            "  tillonce-till STORE SERVER_URL PROXY_URL PROXY_PID\n",
            stderr);
        return 2;
    }
    shop.server_url = argv[2];
    tillonce_config config = tillonce_defaults(argv[1], argv[3]);
    config.token = TOKEN;
    config.own_loop = true;
    config.on_change = sale_show_change;
    config.context = &shop.sale;
    if (tillonce_open(&config, &shop.sale.client) != TILLONCE_OK) {
        fprintf(stderr, "%s\n", tillonce_last_error());
        return 1;
    }

    struct termios single_keys = terminal;
    single_keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
    printf("A till that pays at %s. No money moves.\n\n%s\n\n", config.url, keys);
    puts("Try 1, p and then n, while the server is at work. Tap p again, look with l, and mend.");
    sale_begin(&shop.sale);
    shop_run(&shop);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
    tillonce_close(shop.sale.client);
    return 0;
}
