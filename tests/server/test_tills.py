"""The real command against the real server, after what befalls a till. The ledger is the judge."""
import json
import shutil

from fault_proxy import Fault, FaultProxy
from merchant import Client, Server, ServerTest, new_key
from till import BODY, COMMAND, EXIT_CODES, Running

SALE = "T1/2027-01-02/104"
TOKENS = "--token", "demo=shop", "--token", "renewed=shop", "--token", "other=branch"


class Till:
    """A store in a folder of its own."""

    def __init__(self, folder, url):
        folder.mkdir()
        self.folder, self.store, self.url = folder, folder / "till.journal", url

    def start(self, verb, *words, token="demo", **running):
        url = ["--url", self.url] if verb in ("submit", "resume", "cancel", "move") else []
        return Running([COMMAND, verb, "--store", self.store, "--json", *url, *words], token=token, **running)

    def run(self, *words, **named):
        return self.start(*words, **named).finish()

    def sell(self, *words, ref=SALE, body=BODY):
        return self.run("submit", "--ref", ref, "--data", body, *words)


class TillsTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.start(*TOKENS)
        self.fault = Fault.NONE
        self.link = self.enterContext(FaultProxy(self.server.url, self.plan))
        self.till = self.new_till()

    def new_till(self):
        return Till(self.folder / new_key(), self.link.url)

    def plan(self, request):
        """Once a payment has met the fault, the till learns nothing more."""
        fault = self.fault
        if fault is Fault.NONE or (fault is not Fault.UNAVAILABLE and request.path != "/payments"):
            return Fault.NONE
        self.fault = Fault.UNAVAILABLE
        return fault

    def expect(self, result, state, reason=None):
        [row] = result.rows
        self.assertEqual((row["state"], result.code), (state, EXIT_CODES[state]), result)
        self.assertEqual(row["reason"], reason or row["reason"], result)
        return row

    def leave_unknown(self, fault):
        """Returns the key of a sale whose request or answer was lost."""
        self.fault = fault
        running = self.till.start("submit", "--ref", SALE, "--data", BODY, terminal=True)
        self.addCleanup(running.close)
        [row] = running.until_shown("asking the server").interrupt().rows
        self.assertEqual(row["state"], "unknown")
        self.fault = Fault.NONE
        return row["key"]


class SameReference(TillsTest):
    def expect_clash(self, result, *charged):
        """The review names the last of the charges, and there are no others."""
        self.assert_charged(self.server, *charged)
        row = self.expect(result, "review", "reference_taken")
        self.assertEqual(json.loads(row["response"])["earlier_id"], self.server.ledger()[-1]["id"])

    def test_a_deleted_store(self):
        paid = self.expect(self.till.sell("--ack"), "succeeded")["key"]
        for file in self.till.folder.iterdir():
            file.unlink()
        self.expect_clash(self.till.sell(), paid)

    def test_a_restored_store(self):
        earlier = self.expect(self.till.sell("--ack", ref="earlier"), "succeeded")["key"]
        backup = shutil.copytree(self.till.folder, self.folder / "backup")
        paid = self.expect(self.till.sell("--ack"), "succeeded")["key"]
        shutil.copytree(backup, self.till.folder, dirs_exist_ok=True)
        self.expect_clash(self.till.sell(), earlier, paid)

    def test_a_salvage_that_cannot_read_the_sale(self):
        paid = self.leave_unknown(Fault.LOSE_ANSWER)
        data = self.till.store.read_bytes()
        at = data.index(SALE.encode())
        self.till.store.write_bytes(data[:at - 16] + b"\xa5" * 48 + data[at + 32:])
        self.assertEqual(self.till.run("salvage").code, 0)
        self.expect_clash(self.till.sell(), paid)

    def test_a_second_till(self):
        paid = self.expect(self.till.sell(ref="طلب 100%"), "succeeded")["key"]
        self.expect_clash(self.new_till().sell(ref="طلب 100%", body='{"amount":99}'), paid)

    def test_a_clash_whose_answer_is_lost(self):
        paid = self.expect(self.new_till().sell(), "succeeded")["key"]
        self.leave_unknown(Fault.LOSE_ANSWER)
        self.assert_charged(self.server, paid)
        self.expect(self.till.run("resume"), "review", "reference_taken")

    def test_tills_that_tap_at_once(self):
        taps = [self.new_till().start("submit", "--ref", SALE, "--data", BODY) for _ in range(4)]
        rows = [tap.finish().rows[0] for tap in taps]
        self.assertCountEqual([row["state"] for row in rows], ["succeeded"] + ["review"] * 3)
        self.assert_charged(self.server, *(row["key"] for row in rows if row["state"] == "succeeded"))

    def test_a_new_attempt_after_a_decline_or_a_void_is_paid(self):
        declined = '{"amount":1250,"simulate":{"decline":true}}'
        self.expect(self.till.sell(body=declined), "failed", "declined")
        voided = self.expect(self.till.sell("--new-attempt"), "succeeded")["key"]
        void = self.expect(self.till.sell("--kind", "void", "--parent", SALE, "--path", "/payments/{parent}/void",
                                          ref="void", body="{}"), "succeeded")["key"]
        self.expect(self.till.sell("--new-attempt", body=declined), "failed", "declined")
        paid = self.expect(self.till.sell("--new-attempt"), "succeeded")["key"]
        self.assert_charged(self.server, voided, void, paid)

    def test_a_new_attempt_after_a_wrong_verdict_is_not_charged(self):
        paid = self.expect(self.new_till().sell(), "succeeded")["key"]
        self.expect_clash(self.till.sell(), paid)
        self.assertEqual(self.till.run("resolve", SALE, "--as", "failed", "--note", "a guess").code, 0)
        self.expect_clash(self.till.sell("--new-attempt"), paid)


class OtherRecordOfKeys(TillsTest):
    def expect_review_under_another_account(self, *words):
        paid = self.leave_unknown(Fault.LOSE_ANSWER)
        self.expect(self.till.run(*words, token="other"), "review", "other_account")
        self.assert_charged(self.server, paid)
        self.assert_charged(Client(self.server.url, "other"))

    def test_another_accounts_token_does_not_charge_again(self):
        self.expect_review_under_another_account("resume")

    def test_another_accounts_token_does_not_cancel_a_charge(self):
        self.expect_review_under_another_account("cancel", SALE)

    def test_a_renewed_token_finds_the_charge(self):
        paid = self.leave_unknown(Fault.LOSE_ANSWER)
        self.expect(self.till.run("resume", token="renewed"), "succeeded")
        self.assert_charged(self.server, paid)

    def test_a_renewed_token_sends_what_was_lost(self):
        earlier = self.expect(self.till.sell("--ack", ref="earlier"), "succeeded")["key"]
        lost = self.leave_unknown(Fault.LOSE_REQUEST)
        self.expect(self.till.run("resume", token="renewed"), "succeeded")
        self.assert_charged(self.server, earlier, lost)

    def move_to(self, server):
        old, self.till.url = self.till.url, server.url
        self.assertEqual(self.till.run("move", "--from", old).code, 0)

    def test_a_move_to_the_same_database_finds_the_charge(self):
        paid = self.leave_unknown(Fault.LOSE_ANSWER)
        self.move_to(self.start(*TOKENS))
        self.expect(self.till.run("resume"), "succeeded")
        self.assert_charged(self.server, paid)

    def test_a_move_to_another_database_does_not_charge_again(self):
        paid = self.leave_unknown(Fault.LOSE_ANSWER)
        elsewhere = Server(self.folder / "elsewhere.db", *TOKENS)
        self.addCleanup(elsewhere.stop)
        self.move_to(elsewhere)
        self.expect(self.till.run("resume"), "review", "other_account")
        self.assert_charged(self.server, paid)
        self.assert_charged(elsewhere)

    def test_a_database_made_anew_at_the_same_address_does_not_charge_again(self):
        self.expect(self.till.sell("--ack", ref="earlier"), "succeeded")
        self.leave_unknown(Fault.LOSE_ANSWER)
        self.server.kill()
        anew = Server(self.folder / "anew.db", *TOKENS, port=self.server.url.rpartition(":")[2])
        self.addCleanup(anew.stop)
        self.expect(self.till.run("resume"), "review", "other_account")
        self.assert_charged(anew)
