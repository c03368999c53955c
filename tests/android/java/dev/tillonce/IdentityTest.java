package dev.tillonce;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

/** Where a sale may be sent again, and where its reference is known. */
public class IdentityTest extends Shop {
    private static void assertInReview(Reason reason, TillIntent intent) {
        assertEquals(State.REVIEW + " " + reason, intent.state + " " + intent.reason);
    }

    /** The first request has the token "demo" and loses its answer. The others have this one. */
    private TillIntent sellAndSwitchTo(String token) throws Exception {
        serve("--token", "renewed=shop", "--token", "stranger=other");
        behindProxy("--script", "lose-answer");
        AtomicInteger requests = new AtomicInteger();
        http = http.newBuilder().addInterceptor(chain -> chain.proceed(chain.request().newBuilder()
                .header("Authorization", "Bearer " + (requests.getAndIncrement() == 0 ? "demo" : token))
                .build())).build();
        return finish(open(config().token(null)), sale("sale"));
    }

    @Test
    public void anInterceptorsTokenOfAnotherAccountIsNotResentWith() throws Exception {
        TillIntent outcome = sellAndSwitchTo("stranger");
        assertInReview(Reason.OTHER_ACCOUNT, outcome);
        assertCharged(outcome);
        assertEquals(1, carried.stream().filter(line -> line.contains("/payments")).count());
    }

    @Test
    public void anInterceptorsRenewedTokenSettles() throws Exception {
        TillIntent outcome = sellAndSwitchTo("renewed");
        assertEquals(State.SUCCEEDED, outcome.state);
        assertCharged(outcome);
    }

    @Test
    public void aWaitingSaleKeepsTheAccountHeaderOfItsSubmit() throws Exception {
        List<String> branches = new CopyOnWriteArrayList<>();
        http = http.newBuilder().addNetworkInterceptor(chain -> {
            branches.add(chain.request().header("Branch"));
            return chain.proceed(chain.request());
        }).build();
        Profile profile = new Profile("generic").set(Profile.Member.ACCOUNT_SELECTORS, "Branch");
        try (Till till = open(config().profile(profile).header("Branch: north").startPaused())) {
            till.submit(sale("sale"));
        }
        Till till = open(config().profile(profile).header("Branch: south"));
        await(till.outcome(till.find("sale")));
        assertTrue(branches.toString(), !branches.isEmpty() && !branches.contains("south"));
        pay(till, "next");
        assertTrue(branches.contains("south"));
    }

    @Test
    public void aSecondTillIsToldOfTheEarlierPayment() throws Exception {
        TillIntent paid = pay(open(config()), "sale");
        store = file("second.store");
        Till second = open(config());
        TillIntent clash = finish(second, sale("sale"));
        assertInReview(Reason.REFERENCE_TAKEN, clash);
        assertEquals(paid.providerId, second.read(clash, Till.Part.EARLIER_ID));
        assertCharged(paid);
    }

    /** The server seems to have no status route. */
    private TillConfig losingAnAnswer(String profile) throws IOException {
        http = http.newBuilder().addInterceptor(chain -> chain.proceed(chain.request().newBuilder()
                .url(chain.request().url().toString().replace("/intents/", "/nowhere/"))
                .build())).build();
        behindProxy("--script", "lose-answer");
        return config().profile(new Profile(profile));
    }

    @Test
    public void anUnprovenServerIsNotReplayedTo() throws Exception {
        Till till = open(losingAnAnswer("generic"));
        TillIntent outcome = finish(till, sale("sale"));
        assertInReview(Reason.UNPROVEN_SERVER, outcome);
        assertRefused(TillException.Code.TOO_SOON, () -> till.resolve(outcome, State.FAILED, "no"));
        assertCharged(outcome);
    }

    @Test
    public void anAtomicServerIsReplayedTo() throws Exception {
        assertCharged(pay(open(losingAnAnswer("atomic")), "sale"));
    }

    @Test
    public void aStatedQuietTimeAllowsAReplay() throws Exception {
        TillConfig config = losingAnAnswer("generic").time(TillConfig.Time.QUIET, 100, MILLISECONDS);
        assertCharged(pay(open(config), "sale"));
    }
}
