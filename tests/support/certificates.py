"""Private certificate authorities, for the tests and the kiosk's emulation."""
from __future__ import annotations

import subprocess
from pathlib import Path

NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
SIGNING = """[ca]
default_ca = own
[own]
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
    """A root, or an intermediate if it has a parent. It makes `folder`, and takes its name.

    Dates are options of `openssl ca`, such as "-startdate ... -enddate ...".
    """

    def __init__(self, folder: Path, parent: Authority | None = None, dates: str = "-days 3650") -> None:
        self.folder = folder
        folder.mkdir()
        (folder / "signing").write_text(SIGNING)
        (folder / "signed").touch()
        if parent:
            self.certificate, self.key = parent._sign(folder.name, "basicConstraints=critical,CA:TRUE", dates)
        else:
            self.certificate, self.key = folder / "root.pem", folder / "root.key"
            self.openssl(f"req -x509 {NEW_KEY} {dates} -subj /CN={folder.name} -keyout root.key -out root.pem")

    def issue(self, name: str, dates: str = "-days 30", hosts: str = "IP:127.0.0.1") -> tuple[Path, Path]:
        """A certificate and its key."""
        return self._sign(name, f"subjectAltName={hosts}", dates)

    def openssl(self, line: str, *paths: str | Path) -> bytes:
        return subprocess.run(["openssl", *line.split(), *paths], cwd=self.folder, check=True,
                              capture_output=True).stdout

    def _sign(self, name: str, extension: str, dates: str) -> tuple[Path, Path]:
        self.openssl(f"req -new {NEW_KEY} -subj /CN={name} -addext {extension} -keyout {name}.key -out request")
        self.openssl(f"ca -batch -config signing -rand_serial {dates} -in request -out {name}.pem",
                     "-cert", self.certificate.absolute(), "-keyfile", self.key.absolute())
        return self.folder / f"{name}.pem", self.folder / f"{name}.key"
