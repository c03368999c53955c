// The world's only source of chance.
#include "chance.h"
#include "world.h"

uint64_t random_next(world *w) {
    return chance_next(&w->random);
}

uint64_t random_below(world *w, uint64_t limit) {
    return limit ? random_next(w) % limit : 0;
}

bool random_one_in(world *w, uint64_t count) {
    return random_below(w, count) == 0;
}

uint64_t random_span(world *w, uint64_t limit) {
    // The smallest scale is a few milliseconds: nothing tells shorter spans apart.
    uint64_t scales = 1;
    while (limit >> scales >= 8) {
        scales++;
    }
    limit >>= random_below(w, scales);
    return random_below(w, limit + 1);
}

bool random_habit(world *w, habit how) {
    return how == HABIT_SOMETIMES ? !random_one_in(w, 3) : how == HABIT_ALWAYS;
}
