#include "rig.h"

#include <stdlib.h>

// cmocka skips the entries that stay empty.
static struct CMUnitTest stories[512];
static size_t story_count;

static int story_begin(void **state) {
    (void)state;
    rig_reset();
    return 0;
}

void story_add(const char *name, CMUnitTestFunction run) {
    if (story_count == COUNT(stories)) {
        abort();
    }
    stories[story_count++] =
        (struct CMUnitTest){.name = name, .test_func = run, .setup_func = story_begin};
}

int main(int argc, char **argv) {
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(stories, NULL, NULL) != 0;
}
