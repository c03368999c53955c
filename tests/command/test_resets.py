"""A request that is given up must not arrive later, out of the kernel's buffers."""

import contextlib
import json
import socket

from till import PATIENCE_S, TillTest

# Far more than the server's window takes, and little enough for the client's kernel to take it all.
BULKY = json.dumps({"amount": 1250, "note": "x" * 12_000})


class Resets(TillTest):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(socket.socket())
        self.server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        self.server.bind(("127.0.0.1", 0))
        self.server.listen()
        self.server.settimeout(PATIENCE_S)

    def start_stalled(self):
        """A submit whose server has read nothing, so most of the request is in the till's kernel."""
        url = f"http://127.0.0.1:{self.server.getsockname()[1]}"
        submit = self.start_submit("--url", url, body=BULKY)
        self.connection = self.enterContext(self.server.accept()[0])
        self.connection.settimeout(PATIENCE_S)
        self.assertEqual(self.connection.recv(4, socket.MSG_PEEK | socket.MSG_WAITALL), b"POST")
        return submit

    def received(self):
        """Reads on, as when the network comes back, to the end of the request or the connection."""
        request = b""
        with contextlib.suppress(ConnectionResetError):
            while not request.endswith(BULKY.encode()) and (piece := self.connection.recv(65536)):
                request += piece
        return request

    def expect_nothing_more(self):
        self.assertLess(len(self.received()), len(BULKY) // 2)

    def test_a_kill(self):
        self.start_stalled().kill()
        self.expect_nothing_more()

    def test_ctrl_c(self):
        self.assertEqual(self.start_stalled().interrupt().code, 11)
        self.expect_nothing_more()

    def test_an_answered_request_ends_with_an_ordinary_close(self):
        submit = self.start_stalled()
        self.assertTrue(self.received().endswith(BULKY.encode()))
        paid = b'{"id": "pay_1", "status": "succeeded"}'
        self.connection.sendall(b"HTTP/1.1 201 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(paid), paid))
        self.expect(submit.finish(), "succeeded")
        self.assertEqual(self.connection.recv(1), b"")
