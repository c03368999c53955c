package dev.tillonce;

import java.util.concurrent.ThreadFactory;

final class Threads {
    private Threads() {}

    /** An open till keeps no process alive: the store holds all that matters. */
    static ThreadFactory daemon(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
