package dev.tillonce;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import dev.tillonce.TillException.Code;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import okhttp3.OkHttpClient;
import org.junit.Test;

public class CheckoutTest extends Shop {
    @Test
    public void aLostAnswerIsLookedUp() throws Exception {
        behindProxy("--script", "lose-answer");
        TillIntent paid = pay(open(config()), "sale");
        assertEquals(1, paid.attempts);
        assertCharged(paid);
    }

    @Test
    public void everyKindOfFaultEndsInOneCharge() throws Exception {
        behindProxy("--faults", "0.3", "--seed", "7");
        Till till = open(config());
        for (int i = 0; i < 40; i++) {
            till.submit(sale("sale-" + i));
        }
        await(till.drain());
        assertEquals(40, till.list(State.SUCCEEDED).size());
        assertCharged(till.list().toArray(new TillIntent[0]));
    }

    @Test
    public void tapsFrom32ThreadsAreOneIntent() throws Exception {
        behindProxy("--script", "lose-answer");
        Till till = open(config());
        CyclicBarrier together = new CyclicBarrier(32);
        Callable<TillIntent> tap = () -> {
            together.await();
            return till.submit(sale("sale"));
        };
        ExecutorService threads = Executors.newFixedThreadPool(32);
        List<TillIntent> taps = new ArrayList<>();
        for (Future<TillIntent> future : threads.invokeAll(Collections.nCopies(32, tap))) {
            taps.add(future.get());
        }
        threads.shutdown();
        assertEquals(31, taps.stream().filter(intent -> intent.duplicate).count());
        for (TillIntent intent : taps) {
            assertEquals(State.SUCCEEDED, await(till.outcome(intent)).state);
            assertCharged(intent);
        }
    }

    /** An app that taps Pay. Arguments: the store and the URL. */
    public static void main(String[] arguments) throws Exception {
        TillConfig config = new TillConfig(arguments[1], new OkHttpClient()).token("demo");
        System.out.println(pay(Till.open(new File(arguments[0]), config), "sale").key);
    }

    private Process startApp() throws Exception {
        return start("java", "-Xcheck:jni", "-cp", System.getProperty("java.class.path"),
                "-Djava.library.path=" + System.getProperty("java.library.path"),
                CheckoutTest.class.getName(), store.getPath(), url);
    }

    @Test
    public void aKilledJvmResumesAndTapsAgain() throws Exception {
        behindProxy("--script", String.join(",", Collections.nCopies(500, "swallow-answer")));
        Process first = startApp();
        eventually(() -> !chargedKeys().isEmpty());
        assertEquals(128 + 9, first.destroyForcibly().waitFor());
        try (Till till = open(config().startPaused())) {
            assertEquals(State.UNKNOWN, till.find("sale").state);
        }
        url = server;
        try (Till till = open(config().startPaused())) {
            assertTrue(till.outcome(till.find("sale")).isCompletedExceptionally()); // not its URL
            assertEquals(1, till.moveEndpoint(till.read(till.find("sale"), Till.Part.URL)));
        }
        assertEquals(Collections.singletonList(output(startApp()).readLine()), chargedKeys());
    }

    @Test
    public void anExpiredTokenPausesUntilAFreshOne() throws Exception {
        Till till = open(config().token("expired"));
        Future<TillIntent> outcome = till.submitAsync(sale("sale"));
        until(till, intent -> intent.reason == Reason.CREDENTIALS);
        assertCharged();
        till.credentialsReady("demo");
        assertCharged(await(outcome));
    }

    @Test
    public void theCredentialsHookMayThrowOrAnswerLater() throws Exception {
        AtomicReference<String> token = new AtomicReference<>();
        Till till = open(config().token(null).credentials(() -> token.get().trim())
                .log(TillConfig.Level.ERROR, (level, line, thrown) -> {}));
        Future<TillIntent> outcome = till.submitAsync(sale("sale"));
        assertEquals(State.QUEUED, until(till, intent -> intent.reason == Reason.CREDENTIALS).state);
        token.set("demo");
        till.credentialsReady(null);
        assertCharged(await(outcome));
    }

    @Test
    public void aCancelOfflineFailsAtOnceAndANewAttemptIsCharged() throws Exception {
        behindProxy();
        goOffline();
        Till till = open(config());
        till.submit(sale("sale"));
        TillIntent queued = until(till, intent -> intent.reason == Reason.OFFLINE);
        assertEquals(State.QUEUED, queued.state);
        TillIntent cancelled = till.cancel(queued);
        assertEquals(Reason.CANCELLED, cancelled.reason);
        goOnline();
        TillIntent second = till.submit(sale("sale").replaces(cancelled));
        till.networkIsBack();
        till.checkNow(second);
        assertNotEquals(cancelled.key, second.key);
        assertCharged(await(till.outcome(second)));
    }

    @Test
    public void aCancelThatComesTooLateReportsTheCharge() throws Exception {
        Till till = open(config());
        TillIntent intent = till.submit(simulated("sale", "\"pending_ms\": 1500"));
        until(till, changed -> changed.state == State.PENDING);
        till.cancel(intent);
        assertEquals(State.SUCCEEDED, await(till.outcome(intent)).state);
        assertCharged(intent);
    }

    @Test
    public void emojiAndArabicCrossAsUtf8() throws Exception {
        behindProxy("--script", "lose-answer");
        String ref = "طلب-٤٢-🧾👩🏽";
        Till till = open(config());
        TillIntent paid = pay(till, ref);
        assertEquals(ref, paid.ref);
        assertTrue(till.read(paid, Till.Part.RESPONSE).contains(ref));
        assertTrue(ledger().contains(ref));
        assertCharged(paid);
        // The C command reads the same bytes. Modified UTF-8 would take 96 for these 16 emoji.
        String longest = String.join("", Collections.nCopies(16, "💳"));
        till.pause();
        till.submit(sale(longest));
        String listed = run(PROGRAMS + "/tillonce", "list", "--store", store.getPath());
        assertTrue(listed, listed.contains(longest));
    }

    @Test
    public void badInputIsRefusedAndNothingIsStored() {
        Till till = open(config());
        for (String ref : new String[] {"", "a\0b", "half \uD83D", new String(new char[65]).replace('\0', 'x')}) {
            assertRefused(Code.BAD_REF, () -> till.submit(new Operation(ref, "/payments", "{}")));
        }
        for (String path : new String[] {"payments", "/a/../payments", "/a/%2E?x", "/a\\b"}) {
            assertRefused(Code.BAD_PATH, () -> till.submit(new Operation("sale", path, "{}")));
        }
        assertRefused(Code.BAD_BODY, () -> new Operation("sale", "/payments", "\uDC00"));
        assertRefused(Code.TOO_LARGE,
                () -> till.submit(new Operation("sale", "/payments", new byte[1 << 20])));
        assertRefused(Code.BAD_HEADER, () -> till.credentialsReady("a\r\nb"));
        assertRefused(Code.BAD_URL, () -> open(new TillConfig("ftp://127.0.0.1", http)));
        assertRefused(Code.BAD_PROFILE, () -> open(config().profile(new Profile("none"))));
        assertRefused(Code.BAD_DURATION, () -> config().time(TillConfig.Time.QUIET, -1, HOURS));
        assertRefused(Code.BUSY, () -> open(config().time(TillConfig.Time.LOCK_WAIT, 0, HOURS)));
        assertTrue(till.history().isEmpty());
    }

    @Test
    public void aReferenceIsNotReused() throws Exception {
        Till till = open(config());
        TillIntent paid = pay(till, "sale");
        TillException.Conflict conflict = assertThrows(TillException.Conflict.class,
                () -> till.submit(new Operation("sale", "/payments", "{\"amount\": 1}")));
        assertEquals(paid.key, conflict.existing.key);
        assertTrue(conflict.getMessage(), conflict.getMessage().contains("\"sale\""));
        assertTrue(till.beginFulfilment(paid));
        assertFalse(till.beginFulfilment(paid));
        assertTrue(till.acknowledge(paid).acknowledged);
        assertRefused(Code.ACKNOWLEDGED, () -> till.submit(sale("sale")));
        till.compact();
        assertEquals("", till.read(paid, Till.Part.BODY));
        assertEquals(0, till.list().size());
        assertEquals(1, till.history().size());
        assertNull(till.find("other"));
        assertCharged(paid);
    }

    @Test
    public void aRuleChangesTheVerdictAndAPersonResolvesIt() throws Exception {
        Till till = open(config().profile(new Profile("generic")
                .rule(Operation.Kind.PAYMENT, "order", "odd", Profile.Meaning.UNRECOGNISED)));
        TillIntent odd = await(till.submitAsync(sale("odd")));
        TillIntent plain = pay(till, "plain");
        assertEquals(odd.key, till.list(State.REVIEW).get(0).key);
        assertRefused(Code.NOT_SETTLED, () -> till.acknowledge(odd));
        assertEquals(Reason.RESOLVED, till.resolve(odd, State.SUCCEEDED, "تم ✅").reason);
        assertEquals("تم ✅", till.read(odd, Till.Part.NOTE));
        assertCharged(odd, plain);
    }

    @Test
    public void anOperationKeepsItsOptions() throws Exception {
        Till till = open(config().startPaused());
        TillIntent sale = till.forward(sale("sale").amount(1250, "SAR").tag("basket"),
                5, 2000, 2000, 1, HOURS);
        assertEquals("1250 SAR basket", sale.amount + " " + sale.currency + " " + sale.tag);
        assertRefused(Code.FORWARD_TOTAL,
                () -> till.forward(sale("more").amount(1250, "SAR"), 5, 2000, 2000, 1, HOURS));
        TillIntent refund = till.submit(
                new Operation("refund", "/refunds", "{\"payment\": \"{parent}\", \"amount\": 5}")
                        .kind(Operation.Kind.REFUND).after("sale"));
        TillIntent late = till.submit(sale("late").sendWithin(1, MILLISECONDS));
        Thread.sleep(300); // past its deadline
        till.start();
        assertEquals(Reason.EXPIRED, await(till.outcome(late)).reason);
        assertEquals(Operation.Kind.REFUND, await(till.outcome(refund)).kind);
        assertCharged(sale, refund);
    }
}
