"""A throwaway certificate authority."""

import secrets
import subprocess
from collections.abc import Sequence
from pathlib import Path

KeyPair = tuple[Path, Path]  # the certificate, then its key


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.certificate, self._key = self._make(
            "/CN=sublet lab", ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]
        )

    def server(self, addresses: Sequence[str], names: Sequence[str]) -> KeyPair:
        aliases = [*(f"IP:{address}" for address in addresses), *(f"DNS:{name}" for name in names)]
        return self._issue("/CN=server", ["extendedKeyUsage=serverAuth", f"subjectAltName={','.join(aliases)}"])

    def client(self, user: str, groups: Sequence[str]) -> KeyPair:
        subject = "".join(f"/O={group}" for group in groups) + f"/CN={user}"
        return self._issue(subject, ["extendedKeyUsage=clientAuth"])

    def _issue(self, subject: str, extensions: Sequence[str]) -> KeyPair:
        return self._make(subject, extensions, "-CA", self.certificate, "-CAkey", self._key)

    def _make(self, subject: str, extensions: Sequence[str], *signer: str | Path) -> KeyPair:
        stem = self._folder / secrets.token_hex(8)
        certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
        subprocess.run(
            [
                *("openssl", "req", "-x509", "-config", "/dev/null", "-days", "30", "-subj", subject, *signer),
                *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"),
                *(word for extension in extensions for word in ("-addext", extension)),
                *("-out", certificate, "-keyout", key),
            ],
            capture_output=True,
            check=True,
        )
        return certificate, key
