"""Bodies, credentials and answers: as people save them, large, deep and malformed."""

import codecs
import gzip
import json
import subprocess

from gateway import LOOKUP, SEND, lose_answer, reply, result, unavailable
from till import BODY, TOKEN, TillTest

KIB = 1024


def padded(size, **fields):
    """A JSON object of exactly `size` bytes, whose fields come after the padding."""
    return json.dumps({"pad": "x" * (size - len(json.dumps({"pad": "", **fields}))), **fields})


class Bodies(TillTest):
    def test_saved_file_reads_like_a_clean_one(self):
        key = self.expect(self.submit(), "succeeded")["key"]
        for start, end in (b"", b"\n"), (codecs.BOM_UTF8, b"\r\n"), (b"\r\n", b" \r\n\r\n"):
            saved = self.file(start + BODY.encode() + end)
            self.assertEqual(self.expect(self.submit(body=f"@{saved}"), "succeeded")["key"], key)
        self.expect_charges(BODY)

    def test_standard_input(self):
        running = self.start_submit(body="@-", stdin=subprocess.PIPE)
        self.expect(running.finish(codecs.BOM_UTF8 + '["قهوة"]\n'.encode()), "succeeded")
        self.expect_charges('["قهوة"]')

    def test_unusable_file_is_refused_with_the_cause(self):
        for path, cause in [
            (self.folder / "missing", "no such file"), (self.folder, "directory"), ("-", "empty"),
            (self.file(BODY.encode("utf-16")), "UTF-8"), ("/dev/zero", "too large"),
        ]:
            self.expect_error(self.submit(body=f"@{path}"), 2, "--data", cause)
        self.assertFalse(self.store.exists())

    def test_body_that_is_not_json_is_sent_with_a_warning_that_does_not_quote_it(self):
        broken = '{"amount": 1,\n "name": PRIVATE}'
        warned = self.submit(body=broken)
        self.assertRegex(warned.err, r"not JSON.*line 2")
        self.assertNotIn("PRIVATE", warned.err)
        self.expect_charges(broken)

    def test_64_kib_each_way(self):
        body, paid = padded(64 * KIB), padded(64 * KIB, status="succeeded")
        self.gateway.next(SEND, result(201, paid.encode()))
        row = self.expect(self.submit(body=f"@{self.file(body.encode())}"), "succeeded")
        self.assertTrue(row["response"] == paid and not row["response_cut"])
        self.assertTrue(self.tillonce("list").rows[0]["response"] == paid)
        self.expect_charges(body)

    def test_oversized_body_is_neither_stored_nor_sent(self):
        huge = self.file(padded(4096 * KIB).encode())
        self.expect_error(self.submit(body=f"@{huge}"), 1, "A104", "large")
        self.assertEqual((self.gateway.requests, self.listed()), ([], {}))


class References(TillTest):
    def test_one_that_only_looks_like_another_is_refused_with_the_cause(self):
        self.expect(self.submit(), "succeeded")
        for ref, cause in [
            ("A104\r", "control character, U+000D"), ("\ufeffA104", "byte-order mark"),
            (" A104", "starts with a blank"), ("A104\xa0", "ends with a blank, U+00A0"),
            ("A1\u200b04", "invisible character, U+200B"),
        ]:
            self.expect_error(self.submit(ref=ref), 2, cause)
            self.expect_error(self.submit("--kind", "refund", "--parent", ref, ref="R1"), 2, "parent's", cause)
        self.expect_charges(BODY)

    def test_those_of_version_1_can_be_finished(self):
        self.use_old_store("refs")
        paid, declined, unclear = "T1/104\r", "\ufeffT1/105", "T1/106 "
        for ref, state in (paid, "succeeded"), (declined, "failed"), (unclear, "review"):
            self.assertEqual([row["state"] for row in self.tillonce("show", ref).rows], [state])
        self.assertEqual(self.tillonce("resolve", unclear, "--as", "succeeded", "--note", "seen").refs, [unclear])
        self.assertEqual(self.tillonce("move", "--from", "http://127.0.0.1:46659").code, 0)
        self.expect(self.submit(ref=paid), "succeeded")
        self.assertEqual(self.gateway.charges, [])
        self.expect(self.submit("--new-attempt", ref=declined), "succeeded")
        self.expect(self.submit("--kind", "refund", "--parent", paid, ref="R1"), "succeeded")
        for ref in paid, declined, unclear:
            self.assertEqual(self.tillonce("ack", ref).code, 0)
            self.assertTrue(self.tillonce("show", ref).rows[-1]["acknowledged"])


class CardData(TillTest):
    NUMBER = "4111111111111111"

    def test_refusal_names_the_field_and_a_profile_can_exempt_it(self):
        body = json.dumps({"amount": 1250, "guest": {"pass": self.NUMBER}})
        refused = self.submit(body=body)
        self.expect_error(refused, 1, '"guest.pass"', "card_exempt_fields")
        self.assertNotIn("4111", refused.err)
        self.assertNotIn(self.NUMBER.encode(), self.store.read_bytes())
        profile = self.file(b'{"extends": "generic", "card_exempt_fields": "guest.pass"}', "shop.json")
        self.expect(self.submit("--profile", profile, body=body), "succeeded")
        self.expect_charges(body)

    def test_answer_is_masked(self):
        self.gateway.next(SEND, result(201, {"id": "pay_1", "status": "succeeded", "pan": self.NUMBER}))
        row = self.expect(self.submit(), "succeeded")
        self.assertEqual(json.loads(row["response"])["pan"], "************1111")
        self.assertNotIn(self.NUMBER.encode(), self.store.read_bytes())


class Credentials(TillTest):
    def test_token_from_a_windows_file(self):
        self.use_gateway(token=TOKEN)
        for order, saved in enumerate([TOKEN + "\r", TOKEN + "\n", f"\ufeff{TOKEN}\r\n"]):
            self.expect(self.submit(ref=f"T{order}", token=saved), "succeeded")

    def test_no_token_sends_no_header(self):
        self.expect(self.submit(token=""), "succeeded")
        self.assertNotIn("authorization", self.gateway.requests[0].headers)

    def test_secrets_reach_no_store_or_log(self):
        self.gateway.next(SEND, lose_answer)
        logged = self.submit("--verbose", "--header", "X-Key: SECRET", body='{"name":"PRIVATE"}')
        self.assertIn("A104", logged.err)
        for secret in TOKEN, "SECRET":
            self.assertNotIn(secret, logged.out + logged.err)
            self.assertNotIn(secret.encode(), self.store.read_bytes())
        self.assertNotIn("PRIVATE", logged.err)


class Answers(TillTest):
    def test_long_answer_is_judged_whole_and_cut_to_valid_json(self):
        endings = set()
        for shift in range(3):
            paid = '{"pad":"%s","status":"succeeded"}' % ("x" * shift + "€" * 400 * KIB)
            self.gateway.next(SEND, result(201, paid.encode()))
            row = self.expect(self.submit("--ack", ref=f"C{shift}"), "succeeded")
            self.assertTrue(row["response_cut"])
            self.assertTrue(row["response"] and paid.startswith(row["response"].rstrip("\ufffd")))
            endings.add(row["response"][-1])
        # Some of the paddings put the cut inside a three-byte character.
        self.assertEqual(endings, {"€", "\ufffd"})

    def test_status_that_is_not_utf8_says_nothing_and_breaks_no_output(self):
        self.gateway.next(SEND, result(200, b'{"status":"pay\xe9"}'))
        self.expect(self.submit_until("no clear answer"), "unknown")
        self.assertEqual(self.listed(), {"A104": "unknown"})

    def test_latin_1_name_does_not_hide_the_status_or_card_data(self):
        said = b'{"name":"Ren\xe9e","shop":"caf\xe9","cvv":"737","status":"succeeded"}'
        self.gateway.next(SEND, result(200, said))
        response = self.expect(self.submit(), "succeeded")["response"]
        self.assertIn("Ren\ufffde", response)
        self.assertNotIn("737", response)

    def test_gzipped_answer_is_read_up_to_the_limit_on_its_unpacked_size(self):
        def packed(size):
            said = gzip.compress(padded(size, status="succeeded").encode())
            return reply(200, said, {"Content-Encoding": "gzip"})

        self.gateway.next(SEND, packed(KIB))
        self.expect(self.submit(ref="small"), "succeeded")
        self.gateway.always(SEND, packed(9 * KIB * KIB))
        self.gateway.always(LOOKUP, unavailable)
        self.expect(self.submit_until("no clear answer"), "unknown")

    def test_oversized_or_deep_answer_says_nothing(self):
        deep = '{"status":"succeeded","a":' + "[" * 100_000 + "]" * 100_000 + "}"
        for ref, said in ("deep", deep), ("huge", padded(9 * KIB * KIB, status="succeeded")):
            self.gateway.always(SEND, reply(200, said.encode()))
            self.gateway.always(LOOKUP, unavailable)
            self.expect(self.submit_until("no clear answer", ref=ref), "unknown")
        self.gateway.recover()
        self.assertEqual(self.tillonce("resume").code, 0)
        self.expect_charges(BODY, BODY)
