"""Certificates and proxies, as pip is configured. Every certificate is checked."""

import ipaddress
import os
import ssl
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import certifi
import truststore

from tracker.config import pip
from tracker.config.pip import PipSetting
from tracker.errors import InputError
from tracker.util.text import read_bytes

_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class Network:
    def __init__(self) -> None:
        # Each bundle is trusted beside the system's store, since a company's may hold only its own root.
        self.bundles = [bundle for bundle in (pip.setting("cert"), *map(pip.variable, _BUNDLES)) if bundle]
        self.client_cert = pip.setting("client-cert")
        self._proxy = pip.setting("proxy")
        for file in (*self.bundles, self.client_cert):
            if file and not _path(file).exists():
                raise InputError(f"{file.value}: there is no such certificate file. {file.origin} names it.")

    @property
    def trusted(self) -> list[str]:
        return ["the system's store", "certifi", *(f"{value} ({origin})" for value, origin in self.bundles)]

    @cached_property
    def context(self) -> ssl.SSLContext:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(certifi.where())
        for file in (*self.bundles, self.client_cert):
            if file is None:
                continue
            try:
                if file is self.client_cert:
                    context.load_cert_chain(_path(file), password="")
                elif _path(file).is_dir():
                    context.load_verify_locations(capath=_path(file))
                else:
                    context.load_verify_locations(_path(file))
            except OSError as error:
                message = f"{file.value}: it is not a certificate in PEM form. {file.origin} names it."
                raise InputError(message) from error
        return context

    def proxy(self, url: str) -> PipSetting | None:
        proxies = urllib.request.getproxies()
        if not self._proxy and not proxies:
            return None
        from requests import utils

        if _is_in_no_proxy_range(url) or utils.should_bypass_proxies(url, None):
            return None
        address, origin = self._proxy or (utils.select_proxy(url, proxies), "the environment")
        if not address:
            return None
        if "://" not in address:
            address = f"http://{address}"
        return PipSetting(address, origin)

    def for_uv(self, folder: Path) -> dict[str, str]:
        """The settings as uv's variables. uv takes one bundle, in the place of all others."""
        variables = {"UV_SYSTEM_CERTS": "1"} | self._proxies
        if self.bundles:
            variables["SSL_CERT_FILE"] = self._merged(folder)
        if self.client_cert:
            variables["SSL_CLIENT_CERT"] = str(_path(self.client_cert))
        return variables

    @contextmanager
    def exported(self) -> Iterator[None]:
        """Puts the settings into the environment, for a library that takes them from nowhere else."""
        with tempfile.TemporaryDirectory() as folder:
            bundle = dict.fromkeys(("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"), self._merged(Path(folder)))
            before = os.environ.copy()
            os.environ.update(bundle | self._proxies)
            try:
                yield
            finally:
                for name in bundle | self._proxies:
                    os.environ.pop(name, None)
                os.environ.update(before)

    @property
    def _proxies(self) -> dict[str, str]:
        if not self._proxy:
            return {}
        return dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self._proxy.value)

    def _merged(self, folder: Path) -> str:
        """Writes all trusted certificates into one file, and returns its path."""
        files = {Path(certifi.where()), Path(ssl.get_default_verify_paths().openssl_cafile)}
        for path in map(_path, self.bundles):
            files.update([path], path.glob("*"))
        merged = folder / "trusted.pem"
        merged.write_bytes(b"\n".join(read_bytes(file) for file in files if file.is_file()))
        return str(merged)


def _path(given: PipSetting) -> Path:
    return Path(given.value).expanduser().absolute()


def _is_in_no_proxy_range(url: str) -> bool:
    """requests knows only IPv4 ranges."""
    host = urlsplit(url).hostname or ""
    for entry in (os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")).split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return False
