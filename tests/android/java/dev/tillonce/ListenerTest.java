package dev.tillonce;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.RandomAccessFile;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.Test;

public class ListenerTest extends Shop {
    private final AtomicReference<Till> current = new AtomicReference<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private void closeCurrent() {
        current.get().close();
        closed.complete(null);
    }

    private static TillException failureOf(Future<?> future) {
        return (TillException) assertThrows(ExecutionException.class, () -> await(future)).getCause();
    }

    private void assertResumes() throws Exception {
        await(closed);
        assertCharged(pay(open(config()), "sale"));
    }

    @Test
    public void aListenerThatThrowsHarmsNoOther() throws Exception {
        behindProxy("--script", "lose-answer");
        List<Throwable> logged = new CopyOnWriteArrayList<>();
        Till till = open(config().log(TillConfig.Level.ERROR, (level, line, thrown) -> {
            logged.add(thrown);
            throw new IllegalStateException("the log throws too");
        }));
        Error fault = new StackOverflowError();
        till.watch(intent -> {
            throw fault;
        });
        List<State> seen = new CopyOnWriteArrayList<>();
        till.watch(intent -> seen.add(intent.state));
        assertCharged(pay(till, "sale"));
        eventually(() -> seen.contains(State.SUCCEEDED));
        assertEquals(State.SUCCEEDED, seen.get(seen.size() - 1));
        assertTrue(logged.contains(fault));
    }

    @Test
    public void anOutcomeIsDeliveredUntilItIsAcknowledged() throws Exception {
        try (Till till = open(config())) {
            pay(till, "first");
            pay(till, "second");
        }
        Till till = open(config());
        until(till, intent -> intent.ref.equals("second"));
        till.acknowledge(until(till, intent -> intent.ref.equals("first")));
        assertEquals("second", until(till, intent -> true).ref);
    }

    // The worker ends with its drain, and an intent that joins open ones gets no worker of its own.
    @Test
    public void aDrainWaitsForLaterIntentsToo() throws Exception {
        Till till = open(config().startPaused());
        TillIntent first = till.submit(sale("first"));
        Future<Void> drained = till.drain();
        till.submit(sale("second"));
        till.cancel(first);
        till.submit(sale("third"));
        until(till, intent -> intent.ref.equals("third"));
        assertFalse(drained.isDone());
        till.start();
        await(drained);
        assertCharged(till.find("second"), till.find("third"));
    }

    @Test
    public void aListenerMayClose() throws Exception {
        current.set(open(config()));
        current.get().watch(intent -> closeCurrent());
        current.get().submit(sale("sale"));
        assertResumes();
    }

    @Test
    public void theCredentialsHookMayClose() throws Exception {
        current.set(open(config().credentials(() -> {
            closeCurrent();
            return "demo";
        })));
        current.get().submit(sale("sale"));
        assertResumes();
    }

    @Test
    public void theLogMayClose() throws Exception {
        current.set(open(config().log(TillConfig.Level.INFO, (level, line, thrown) -> closeCurrent())));
        current.get().submit(sale("sale"));
        assertResumes();
    }

    @Test
    public void anInterceptorMayClose() throws Exception {
        current.set(open(new TillConfig(url, http.newBuilder().addInterceptor(chain -> {
            closeCurrent();
            return chain.proceed(chain.request());
        }).build())));
        current.get().submit(sale("sale"));
        assertResumes();
    }

    @Test
    public void aCloseWaitsForARunningListenerAndEndsEveryWait() throws Exception {
        Till till = open(config().startPaused());
        CompletableFuture<Void> began = new CompletableFuture<>();
        AtomicBoolean ended = new AtomicBoolean();
        till.watch(intent -> {
            began.complete(null);
            while (till.isOpen()) {
                Thread.yield();
            }
            assertThrows(TillException.Closed.class, till::list);
            ended.set(true);
        });
        Future<TillIntent> outcome = till.outcome(till.submit(sale("sale")));
        await(began);
        // Enough to fill the backlog behind the stuck listener.
        for (int i = 0; i < 200; i++) {
            till.submit(sale("more-" + i));
        }
        till.close();
        assertTrue(ended.get());
        assertTrue(failureOf(outcome) instanceof TillException.Closed);
        assertTrue(failureOf(till.submitAsync(sale("late"))) instanceof TillException.Closed);
    }

    @Test
    public void closesAmidTrafficLoseNothing() throws Exception {
        for (int round = 0; round < 40; round++) {
            Till till = open(config());
            for (int i = 0; i < 5; i++) {
                till.submitAsync(sale("async-" + round + "-" + i));
            }
            till.submit(sale("sale-" + round));
            Thread.sleep(round % 8);
            till.close();
        }
        Till till = open(config());
        await(till.drain());
        assertEquals(40, till.list(State.SUCCEEDED).stream()
                .filter(intent -> intent.ref.startsWith("sale-")).count());
        assertCharged(till.list().toArray(new TillIntent[0]));
    }

    @Test
    public void aStoreThatFailsEndsEveryWait() throws Exception {
        Till till = open(config().startPaused().log(TillConfig.Level.ERROR, (level, line, thrown) -> {}));
        Future<TillIntent> outcome = till.outcome(till.submit(sale("sale")));
        // Once the change is delivered, only the call below reads the store.
        until(till, intent -> true);
        assertFalse(outcome.isDone());
        try (RandomAccessFile file = new RandomAccessFile(store, "rw")) {
            file.setLength(0);
        }
        assertThrows(TillException.Store.class, till::compact);
        assertTrue(failureOf(outcome) instanceof TillException.Store);
    }
}
