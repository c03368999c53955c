"""A private certificate authority, and the reference server under TLS."""
from __future__ import annotations

import json
import os
import ssl
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOST = "pay.kiosk.test"
TOKEN = "kiosk"
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
SIGNING = """[ca]
default_ca = kiosks
[kiosks]
database = signed
serial = next
new_certs_dir = .
unique_subject = no
default_md = sha256
copy_extensions = copy
policy = names
[names]
commonName = supplied
"""


class Authority:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        (folder / "signing").write_text(SIGNING)
        (folder / "signed").touch()
        self._openssl(f"req -x509 {NEW_KEY} -days 3650 -subj /CN=root -keyout root.key -out root.pem")
        self.certificate = folder / "root.pem"

    def issue(self, host: str, dates: str = "-days 30") -> tuple[Path, Path]:
        """A certificate and its key."""
        self._openssl(f"req -new {NEW_KEY} -subj /CN={host} -keyout {host}.key -out request "
                      f"-addext subjectAltName=DNS:{host},IP:127.0.0.1")
        self._openssl("ca -batch -notext -config signing -rand_serial -cert root.pem "
                      f"-keyfile root.key {dates} -in request -out {host}.pem")
        return self.folder / f"{host}.pem", self.folder / f"{host}.key"

    def provision(self, device: Path, with_certificate: bool = True) -> None:
        """What a factory would store in a kiosk."""
        (device / "authority.der").write_bytes(self._openssl("x509 -in root.pem -outform der"))
        (device / "authorization").write_text(f"Bearer {TOKEN}")
        if with_certificate:
            self.issue("device")
            (device / "device.der").write_bytes(self._openssl("x509 -in device.pem -outform der"))
            (device / "device-key.der").write_bytes(self._openssl("pkey -in device.key -outform der"))

    def _openssl(self, line: str) -> bytes:
        return subprocess.run(["openssl", *line.split()], cwd=self.folder, check=True,
                              capture_output=True).stdout


@dataclass(frozen=True)
class Merchant:
    port: int
    authority: Authority

    def ledger(self) -> list[dict[str, Any]]:
        """Read straight from the server: the kiosk and the modem have no say in it."""
        tls = ssl.create_default_context(cafile=self.authority.certificate)
        tls.load_cert_chain(*self.authority.issue("auditor"))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                             urllib.request.HTTPSHandler(context=tls))
        opener.addheaders = [("Authorization", f"Bearer {TOKEN}")]
        with opener.open(f"https://127.0.0.1:{self.port}/ledger", timeout=60) as answer:
            return list(json.load(answer)["entries"])


@contextmanager
def serve(program: Path, authority: Authority, store: Path) -> Iterator[Merchant]:
    """It takes only clients with a certificate from the authority."""
    certificate, key = authority.issue(HOST)
    command: list[str | Path] = [program, "--port=0", f"--token={TOKEN}=kiosks", "--store", store,
                                 "--cert", certificate, "--key", key,
                                 "--client-ca", authority.certificate]
    with store.with_suffix(".log").open("w") as log, subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True,
            env={"PATH": os.defpath}) as server:
        try:
            url = server.stdout.readline() if server.stdout else ""
            if not url:
                raise RuntimeError(f"the server did not start: {Path(log.name).read_text()}")
            yield Merchant(int(url.rsplit(":", 1)[1]), authority)
        finally:
            server.kill()
