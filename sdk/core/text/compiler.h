// The one hint that the core gives a compiler.
#ifndef TILLONCE_COMPILER_H
#define TILLONCE_COMPILER_H

// Keeps a function out of its callers when building for size. GCC otherwise merges whatever is
// called once into functions so long that Thumb's short branches and low registers run out.
#if defined(__GNUC__) && defined(__OPTIMIZE_SIZE__)
#define TLO_APART __attribute__((noinline))
#else
#define TLO_APART
#endif

#endif
