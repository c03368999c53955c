#include "geometries.h"

#include <string.h>

const geometry geometries[GEOMETRY_COUNT] = {
    {{"2x4K-unit8-ecc", 4096, 2, 8, 0xFF, true, false}, 160000},
    {{"2x2K-unit2", 2048, 2, 2, 0xFF, false, false}, 80000},
    {{"24x512-unit1", 512, 24, 1, 0xFF, false, false}, 160000},
    {{"16x1K-unit4-zero", 1024, 16, 4, 0x00, false, false}, 140000},
    {{"10x2K-unit16-ecc-zero", 2048, 10, 16, 0x00, true, false}, 120000},
    {{"6x4K-unit256-ecc", 4096, 6, 256, 0xFF, true, false}, 140000},
    {{"64x4K-unit8", 4096, 64, 8, 0xFF, false, false}, 8000},
    {{"2x128K-unit32-ecc", 131072, 2, 32, 0xFF, true, false}, 12000},
    {{"file-2x8K-unit512", 8192, 2, 512, 0x00, false, true}, 120000},
    {{"file-4x8K-unit512", 8192, 4, 512, 0x00, false, true}, 100000},
    {{"file-3x32K-unit4096", 32768, 3, 4096, 0x00, false, true}, 30000},
};

const medium_shape *geometry_named(const char *name) {
    for (const geometry *each = geometries; each < geometries + GEOMETRY_COUNT; each++) {
        if (strcmp(each->shape.name, name) == 0) {
            return &each->shape;
        }
    }
    return NULL;
}
