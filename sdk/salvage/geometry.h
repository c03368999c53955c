// For a port whose geometry follows from a size that damage may have changed, as a file's does.
#ifndef TILLONCE_SALVAGE_GEOMETRY_H
#define TILLONCE_SALVAGE_GEOMETRY_H

#include <tillonce/ports.h>

// Looks for a header at the start of each block of `probe`, and gives the size of the store that
// it belongs to, or 0.
uint64_t tlr_stated_size(const tillonce_storage *probe);

#endif
