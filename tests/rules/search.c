#include "search.h"

#include <stdlib.h>

#include "describe.h"
#include "packed.h"
#include "properties.h"
#include "steps.h"
#include "till.h"

#define NO_NODE UINT32_MAX

struct node {
    struct packed_world world;
    bool reaches_end; // as far as is known yet
    uint32_t before;
    uint32_t unaided; // where its first step leads
    const char *words;
};

struct slot {
    uint32_t hash;
    uint32_t number; // of a node, from 1
};

// The nodes are in the order of their discovery, which makes them the queue as well.
struct graph {
    const struct model *model;
    struct node *nodes;
    uint32_t count;
    struct slot *slots;
    size_t slot_count;
};

static uint32_t hash_of(const struct packed_world *world) {
    uint64_t words[(sizeof *world + 7) / 8] = {0};
    memcpy(words, world, sizeof *world);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        hash = (hash ^ words[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32U;
    }
    return (uint32_t)hash;
}

static uint32_t find_or_add(struct graph *graph, struct step *step, uint32_t before) {
    struct packed_world world;
    pack(graph->model, &step->world, &world);
    uint32_t hash = hash_of(&world);
    size_t at = hash % graph->slot_count;
    for (; graph->slots[at].number != 0; at = (at + 1) % graph->slot_count) {
        uint32_t index = graph->slots[at].number - 1;
        if (graph->slots[at].hash == hash &&
            memcmp(&graph->nodes[index].world, &world, sizeof world) == 0) {
            return index;
        }
    }
    bool is_last = has_ended(&step->world) || is_in_the_gap(graph->model, &step->world.scene);
    graph->nodes[graph->count] = (struct node){world, is_last, before, NO_NODE, step->words};
    graph->slots[at] = (struct slot){hash, ++graph->count};
    return graph->count - 1;
}

// Returns the node that the first step leads to.
static uint32_t add_steps(struct graph *graph, struct steps *steps, uint32_t before) {
    uint32_t first = NO_NODE;
    for (size_t i = 0; i < steps->count; i++) {
        uint32_t index = find_or_add(graph, &steps->list[i], before);
        if (i == 0) {
            first = index;
        }
    }
    return first;
}

// Returns the node in which a property fails, or NO_NODE.
static uint32_t explore(struct graph *graph, struct limits limits, struct finding *finding) {
    const struct model *model = graph->model;
    struct steps steps;
    steps_at_first(model, &steps);
    add_steps(graph, &steps, NO_NODE);
    uint32_t level_end = 0;
    for (uint32_t index = 0; index < graph->count; index++) {
        if (index == level_end) {
            if (limits.steps != 0 && finding->steps == limits.steps) {
                finding->cut_short = true;
                break;
            }
            level_end = graph->count;
            finding->steps++;
        }
        struct world world;
        unpack(&graph->nodes[index].world, &world);
        if (is_in_the_gap(model, &world.scene)) {
            finding->in_the_gap++;
            continue;
        }
        tlo_plan plan = till_plan(model, &world);
        finding->broken = broken_promise(model, &world, plan);
        finding->is_promise = finding->broken != NULL;
        if (finding->broken == NULL) {
            finding->broken = broken_expectation(model, &world, plan);
        }
        if (finding->broken != NULL) {
            return index;
        }
        if (graph->count > limits.states) {
            finding->cut_short = true;
            break;
        }
        steps_from(model, &world, plan, &steps);
        graph->nodes[index].unaided = add_steps(graph, &steps, index);
    }
    return NO_NODE;
}

// Returns the first node whose first steps come to a halt or go in a circle, or NO_NODE.
static uint32_t find_endless(struct graph *graph) {
    struct node *nodes = graph->nodes;
    for (uint32_t start = 0; start < graph->count; start++) {
        uint32_t length = 0;
        for (uint32_t at = start; !nodes[at].reaches_end; at = nodes[at].unaided) {
            if (nodes[at].unaided == NO_NODE || ++length > graph->count) {
                return start;
            }
        }
        for (uint32_t at = start; !nodes[at].reaches_end; at = nodes[at].unaided) {
            nodes[at].reaches_end = true;
        }
    }
    return NO_NODE;
}

static void print_trace(const struct graph *graph, uint32_t last, FILE *out) {
    size_t length = 0;
    for (uint32_t at = last; at != NO_NODE; at = graph->nodes[at].before) {
        length++;
    }
    while (length-- > 0) {
        const struct node *node = &graph->nodes[last];
        for (size_t i = 0; i < length; i++) {
            node = &graph->nodes[node->before];
        }
        struct world world;
        unpack(&node->world, &world);
        describe(out, node->words, &world, till_plan(graph->model, &world));
    }
}

struct finding search(const struct model *model, struct limits limits, FILE *trace) {
    size_t capacity = limits.states + STEPS_MAX;
    struct graph graph = {.model = model, .slot_count = 2 * capacity};
    graph.nodes = malloc(capacity * sizeof *graph.nodes);
    graph.slots = calloc(graph.slot_count, sizeof *graph.slots);
    if (graph.nodes == NULL || graph.slots == NULL) {
        abort();
    }
    struct finding finding = {0};
    uint32_t at_fault = explore(&graph, limits, &finding);
    if (at_fault == NO_NODE && !finding.cut_short) {
        at_fault = find_endless(&graph);
        if (at_fault != NO_NODE) {
            finding.broken = "an end: left alone with a dead network, it never ends";
            finding.is_promise = true;
        }
    }
    if (at_fault != NO_NODE && trace != NULL) {
        print_trace(&graph, at_fault, trace);
    }
    finding.states = graph.count;
    free(graph.nodes);
    free(graph.slots);
    return finding;
}
