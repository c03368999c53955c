// Prints the message of each error number, one a line, starting with 0.
#include <stdio.h>
#include <tillonce/types.h>

int main(void) {
    for (int error = 0; error < 256; error++) {
        puts(tillonce_strerror((tillonce_error)error));
    }
    return 0;
}
