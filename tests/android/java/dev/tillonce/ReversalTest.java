package dev.tillonce;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import dev.tillonce.TillException.Code;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.Test;

/** A payment whose state moves on after it has gone through. */
public class ReversalTest extends Shop {
    private static void assertIs(String expected, TillIntent intent) {
        assertEquals(expected, intent.state + " " + intent.reason);
    }

    /** The states that a listener is told for the reference. */
    private static List<State> statesOf(Till till, String ref) {
        List<State> seen = new CopyOnWriteArrayList<>();
        till.watch(intent -> {
            if (intent.ref.equals(ref)) {
                seen.add(intent.state);
            }
        });
        return seen;
    }

    @Test
    public void aPaymentThatGoesThroughTooLateIsNeverShownAsPaid() throws Exception {
        Till till = open(config());
        List<State> seen = statesOf(till, "sale");
        Future<TillIntent> outcome =
                till.submitAsync(payment("sale", 1250, "SAR", "'simulate': {'pending_ms': 1500}"));
        TillIntent sale = until(till, intent -> intent.state == State.PENDING);
        assertNull(till.findReversal(sale));
        till.cancelOrReverse(sale, refundOfAll());
        till.cancelOrReverse(sale, refundOfAll());
        assertIs("FAILED REVERSED", await(outcome));
        assertFalse(seen.toString(), seen.contains(State.SUCCEEDED));
        assertLedger("payment 1250 SAR", "refund 1250 SAR");

        TillIntent reversal = till.findReversal(sale);
        assertTrue(reversal.isReversal);
        assertEquals(sale.id, reversal.paymentId);
        assertFalse(till.acknowledge(reversal).acknowledged);
        assertEquals(reversal.id, until(till, intent -> intent.isReversal).id);
        till.acknowledge(sale);
        assertTrue(till.list().isEmpty());
        // A new listener hears of neither.
        pay(till, "next");
        assertEquals("next", until(till, intent -> true).ref);
    }

    @Test
    public void aPaymentThatWasNeverSentIsOnlyCancelled() throws Exception {
        Till till = open(config().startPaused());
        TillIntent sale = till.submit(payment("sale", 1250, "SAR"));
        assertRefused(Code.BAD_KIND, () -> till.cancelOrReverse(sale,
                Operation.reversal(Operation.Kind.CAPTURE, "/refunds", "{}")));
        assertIs("FAILED CANCELLED", till.cancelOrReverse(sale, refundOfAll()));
        till.start();
        await(till.drain());
        assertTrue(till.list().stream().noneMatch(intent -> intent.needsAttention));
        assertLedger();
    }

    @Test
    public void aPartialApprovalIsGivenBack() throws Exception {
        Till till = open(config());
        TillIntent sale = finish(till, payment("sale", 1250, "SAR", approving(500)));
        assertIs("REVIEW PARTIAL_APPROVAL", sale);
        assertTrue(sale.needsAttention);
        assertEquals(500, sale.effectiveAmount);
        assertIs("FAILED REVERSED", await(till.outcome(till.cancelOrReverse(sale, refundOfAll()))));
        assertLedger("payment 500 SAR", "refund 500 SAR");
        assertEquals(0, till.totals().byCurrency.get("SAR").net);
    }

    @Test
    public void aRefusedReversalLeavesThePaymentInReview() throws Exception {
        Till till = open(config());
        TillIntent sale = finish(till, payment("sale", 1250, "SAR"));
        till.cancelOrReverse(sale, Operation.reversal(Operation.Kind.REFUND, "/refunds",
                json("'payment': '{parent}', 'simulate': {'decline': true}")));
        TillIntent outcome = await(till.outcome(sale));
        assertIs("REVIEW REVERSAL_FAILED", outcome);
        assertTrue(outcome.needsAttention);
        assertRefused(Code.NOT_SUCCEEDED, () -> till.beginFulfilment(sale));
        assertRefused(Code.NOT_SETTLED, () -> till.acknowledge(sale));
        assertLedger("payment 1250 SAR");
        assertEquals(1250, till.resolve(sale, State.SUCCEEDED, "came back for it").balance.net);
    }

    @Test
    public void aSuccessThatIsOutOfDateCannotBeAcknowledged() throws Exception {
        Till till = open(config());
        TillIntent paid = finish(till, payment("sale", 1250, "SAR"));
        TillIntent reversed = await(till.outcome(till.cancelOrReverse(paid, refundOfAll())));
        assertRefused(Code.NOT_SETTLED, () -> till.acknowledge(paid));
        assertTrue(till.acknowledge(reversed).acknowledged);
        assertLedger("payment 1250 SAR", "refund 1250 SAR");
    }

    @Test
    public void aSuccessThatWaitedBehindASlowListenerIsNotDelivered() throws Exception {
        Till till = open(config());
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        List<State> seen = statesOf(till, "sale");
        till.watch(intent -> {
            stuck.complete(null);
            released.join();
        });
        Future<TillIntent> outcome;
        try {
            till.submit(sale("first"));
            await(stuck);
            TillIntent sale = till.submit(payment("sale", 1250, "SAR"));
            eventually(() -> till.refresh(sale).state == State.SUCCEEDED);
            till.pause();
            assertIs("PENDING REVERSING", till.cancelOrReverse(sale, refundOfAll()));
            outcome = till.outcome(sale);
        } finally {
            released.complete(null);
        }
        until(till, intent -> intent.reason == Reason.REVERSING);
        assertFalse(outcome.isDone());
        till.start();
        assertIs("FAILED REVERSED", await(outcome));
        assertFalse(seen.toString(), seen.contains(State.SUCCEEDED));
    }

    @Test
    public void whatOneListenerReversesIsNoSuccessToTheNext() throws Exception {
        Till till = open(config().startPaused());
        till.watch(intent -> {
            if (intent.state == State.SUCCEEDED && !intent.isReversal) {
                till.cancelOrReverse(intent, refundOfAll());
            }
        });
        List<State> seen = statesOf(till, "sale");
        Future<TillIntent> outcome = till.outcome(till.submit(payment("sale", 1250, "SAR")));
        till.start();
        assertIs("FAILED REVERSED", await(outcome));
        assertFalse(seen.toString(), seen.contains(State.SUCCEEDED));
        assertLedger("payment 1250 SAR", "refund 1250 SAR");
    }

    @Test
    public void aListenerFollowsAHoldThatIsVoided() throws Exception {
        Till till = open(config());
        finish(till, payment("tab", 5000, "SAR", "'capture': false"));
        List<State> seen = statesOf(till, "tab");
        eventually(() -> !seen.isEmpty());
        finish(till, new Operation("void", "/payments/{parent}/void", "{}")
                .kind(Operation.Kind.VOID).after("tab"));
        eventually(() -> seen.contains(State.FAILED));
        assertEquals(State.SUCCEEDED, seen.get(0));
        assertIs("FAILED REVERSED", until(till, intent -> intent.ref.equals("tab")));
        assertLedger("payment 5000 SAR", "void 5000 SAR");
    }
}
