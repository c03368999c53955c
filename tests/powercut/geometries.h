// The media that the storage tests run on.
#ifndef TILLONCE_TESTS_GEOMETRIES_H
#define TILLONCE_TESTS_GEOMETRIES_H

#include "medium.h"

typedef struct geometry {
    medium_shape shape;
    uint32_t cuts; // its share of a full sweep: a large store takes longer to open
} geometry;

#define GEOMETRY_COUNT 11
extern const geometry geometries[GEOMETRY_COUNT];

// NULL if there is none of that name.
const medium_shape *geometry_named(const char *name);

#endif
