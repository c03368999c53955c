package dev.tillonce;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** Takes changes to listeners and futures, in order, on one thread. */
final class Events {
    // Past this the C library holds changes back, and merges them.
    private static final int BACKLOG = 64;

    private final Till till;
    private final TillConfig.Log log;
    private final LinkedBlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(BACKLOG);
    private final Thread thread = Threads.daemon("tillonce-events").newThread(this::run);
    // What listeners were last told of each unacknowledged intent, for those that come later.
    private final Map<Long, TillIntent> told = new ConcurrentSkipListMap<>();
    private final List<Watch> watches = new CopyOnWriteArrayList<>();
    private final Map<CompletableFuture<TillIntent>, Long> outcomes = new ConcurrentHashMap<>();
    private volatile TillException stopped;
    private volatile boolean closed;

    private final class Watch implements Till.Subscription {
        final Till.Listener listener;
        volatile boolean active = true;
        boolean caughtUp;

        Watch(Till.Listener listener) {
            this.listener = listener;
        }

        void tell(TillIntent intent) {
            if (active && caughtUp && !closed) {
                guarded(() -> listener.onChange(intent));
            }
        }

        void stop(TillException why) {
            if (watches.remove(this)) {
                guarded(() -> listener.onStop(why));
            }
        }

        @Override
        public void close() {
            active = false;
            watches.remove(this);
        }
    }

    Events(Till till, TillConfig.Log log) {
        this.till = till;
        this.log = log;
    }

    void start() {
        thread.start();
    }

    private void run() {
        while (!closed) {
            try {
                guarded(tasks.take());
            } catch (InterruptedException ignored) {
                // A listener's doing. Only a close ends this thread.
            }
        }
        stop(new TillException.Closed());
    }

    private void guarded(Runnable task) {
        try {
            task.run();
        } catch (TillException.Closed ignored) {
            // A close overtook it, and the next open delivers the intent again.
        } catch (Throwable thrown) {
            log.write(TillConfig.Level.ERROR, "a listener threw", thrown);
        }
    }

    void changed(TillIntent intent) {
        room.acquireUninterruptibly();
        tasks.add(() -> {
            room.release();
            deliver(intent);
        });
    }

    private void deliver(TillIntent intent) {
        told.put(intent.id, intent);
        for (Watch watch : watches) {
            watch.tell(intent);
        }
        if (intent.state.isOver()) {
            outcomes.forEach((outcome, id) -> {
                if (id == intent.id) {
                    outcome.complete(intent);
                }
            });
        }
        // Another thread may have acknowledged it before the news came this way.
        if (intent.state.isSettled() && told.containsKey(intent.id) && !isLive(intent)) {
            forget(intent);
        }
    }

    private boolean isLive(TillIntent intent) {
        try {
            return !till.refresh(intent).acknowledged;
        } catch (TillException gone) {
            return false;
        }
    }

    void forget(TillIntent acknowledged) {
        told.remove(acknowledged.id);
    }

    Till.Subscription watch(Till.Listener listener) {
        Watch watch = new Watch(listener);
        watches.add(watch);
        if (stopped != null) {
            watch.stop(stopped);
            return watch;
        }
        tasks.add(() -> {
            watch.caughtUp = true;
            new ArrayList<>(told.values()).forEach(watch::tell);
        });
        return watch;
    }

    CompletableFuture<TillIntent> outcome(TillIntent intent) {
        CompletableFuture<TillIntent> outcome = new CompletableFuture<>();
        outcomes.put(outcome, intent.id);
        outcome.whenComplete((result, thrown) -> outcomes.remove(outcome));
        try {
            TillIntent now = till.refresh(intent);
            if (now.state.isOver()) {
                outcome.complete(now);
            } else if (now.otherEndpoint) {
                throw TillException.of(TillException.Code.OTHER_ENDPOINT,
                        now + ": it belongs to another URL, account or profile");
            }
        } catch (TillException refused) {
            outcome.completeExceptionally(refused);
        }
        return outcome;
    }

    /** Ends every wait if the till can no longer work. */
    void checkHealth() {
        tasks.add(() -> {
            try {
                till.list(State.REVIEW);
            } catch (TillException failure) {
                stop(failure);
            }
        });
    }

    private void stop(TillException why) {
        stopped = why;
        outcomes.keySet().forEach(outcome -> outcome.completeExceptionally(why));
        watches.forEach(watch -> watch.stop(why));
    }

    /** No change is delivered from here on, and the C library's thread is not held up. */
    void close() {
        closed = true;
        room.release(Integer.MAX_VALUE / 2);
        tasks.add(() -> {});
    }

    void awaitEnd() {
        try {
            if (Thread.currentThread() != thread) {
                thread.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
