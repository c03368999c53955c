// Carries out claimed jobs. Its background thread keeps their leases alive, takes over jobs that
// a dead process left behind, follows up open results and sweeps old keys.
#ifndef SERVER_WORKER_H
#define SERVER_WORKER_H

#include "processor.h"
#include "store.h"

struct worker;

// NULL after logging why not.
struct worker *worker_start(struct store *store, const struct processor *processor);

// Waits for the jobs that it took over.
void worker_stop(struct worker *worker);

// Runs a claimed job in the calling thread. After STORE_FAILED its lease simply runs out, and it is
// taken over like that of a dead process.
enum store_result worker_run(struct worker *worker, const struct job *job, struct reply *result);

#endif
