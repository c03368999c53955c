"""Options, token files, the store's file and TLS."""
import http.client
import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from certificates import Authority
from merchant import Client, ServerTest, new_key


class Options(ServerTest):
    def test_defaults_are_loopback_and_a_private_file(self):
        self.assertRegex(self.start().url, r"^http://127\.0\.0\.1:\d+$")
        self.assertEqual(os.stat(self.store).st_mode & 0o777, 0o600)

    def test_bad_options_are_named(self):
        for options, cause in (
            (["--port", "70000"], "--port"), (["--retention", "1h"], "--retention"),
            (["--listen", "till"], "--listen"), (["--cert", "a"], "--key"), (["--nope"], "--nope"),
            (["--token", "secret"], "TOKEN=ACCOUNT"), (["--store", ""], "empty"),
            (["--token", "secret=a,secret=b"], "another account"), (["secret"], "only options"),
        ):
            message = self.refusal(*options)
            self.assertIn(cause, message)
            self.assertNotIn("secret", message)

    def test_beyond_loopback_needs_tokens_and_tls(self):
        # With this store the server could not start listening even if the check were gone.
        options = "--listen", "0.0.0.0", "--store", str(self.folder / "missing" / "store.db")
        self.assertIn("set tokens", self.refusal(*options))
        self.assertIn("--cert", self.refusal(*options, "--token", "a=b"))

    def test_tokens_from_a_file_as_people_save_it_and_from_the_environment(self):
        file = self.folder / "tokens"
        file.write_bytes(b"\xef\xbb\xbfone=shop\r\n\r\n# tills, east\r\n dHdv== = shop \r\n")
        server = self.start("--token-file", file, env={"TILLONCE_SERVER_TOKENS": "three=shop"})
        tokens = "one", "dHdv==", "three", "demo"
        statuses = [Client(server.url, token).call("GET", "/ledger").status for token in tokens]
        self.assertEqual(statuses, [200, 200, 200, 401])

    def test_an_unusable_token_file_does_not_open_the_demo_account(self):
        file = self.folder / "tokens"
        self.assertIn("cannot read", self.refusal("--token-file", file))
        for content, cause in (
            (b"# none\n", "no TOKEN=ACCOUNT"), (b"a=b\nc\n", "line 2"),
            ("a=b".encode("utf-16"), "UTF-16"),
        ):
            file.write_bytes(content)
            self.assertIn(cause, self.refusal("--token-file", file))

    def test_a_foreign_store_is_left_alone(self):
        Path(self.store).write_text("not a database\n" * 100)
        self.assertIn("not a database", self.refusal(status=1))
        self.assertEqual(Path(self.store).read_text(), "not a database\n" * 100)

    def test_a_mistyped_store_is_neither_a_file_nor_logged(self):
        for store in (
            "postgress://till:secret@127.0.0.1/shop", "password=secret dbname=shop", ":memory:",
            "postgresql://till:secret%zz@127.0.0.1/shop", "redis://:secret@127.0.0.1",
            f"redis://:secret@127.0.0.1,{self.store}",
        ):
            self.assertNotIn("secret", self.refusal("--store", store, status=1))

    def test_a_port_in_use_is_named_and_is_free_again_after_a_kill(self):
        server = self.start()
        port = urlsplit(server.url).port
        self.assertIn("in use", self.refusal("--port", str(port), status=1))
        kept = server.send("GET", "/ledger")
        self.addCleanup(kept.close)
        kept.getresponse().read()
        server.kill()
        self.assertEqual(self.start(port=port).url, server.url)


class Tls(ServerTest):
    def setUp(self):
        super().setUp()
        self.authority = Authority(self.folder / "ca")
        self.cert, self.private = self.authority.issue("server")

    def client(self, server, identity=None):
        context = ssl.create_default_context(cafile=self.authority.certificate)
        if identity:
            context.load_cert_chain(*identity)
        return Client(server.url, tls=context)

    def test_https(self):
        server, key = self.start("--cert", self.cert, "--key", self.private), new_key()
        self.assertTrue(server.url.startswith("https://"))
        client = self.client(server)
        self.assertEqual(client.pay(key).status, 201)
        self.assert_charged(client, key)

    def test_a_client_ca_admits_only_its_own_certificates(self):
        tills, key = Authority(self.folder / "tills"), new_key()
        server = self.start("--cert", self.cert, "--key", self.private, "--client-ca", tills.certificate)
        for identity in None, self.authority.issue("stranger"):
            with self.assertRaises((OSError, http.client.HTTPException)):
                self.client(server, identity).pay(new_key())
        client = self.client(server, tills.issue("till"))
        self.assertEqual(client.pay(key).status, 201)
        self.assert_charged(client, key)

    def test_a_mismatched_key_is_refused(self):
        other = self.authority.issue("other")[1]
        self.assertIn("PEM pair", self.refusal("--cert", self.cert, "--key", other, status=1))
