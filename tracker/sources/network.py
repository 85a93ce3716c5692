"""Whom this machine trusts, and by which proxy it goes out, as pip has it. Every certificate is checked."""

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
from tracker.config.pip import Setting
from tracker.errors import InputError
from tracker.util.text import read_bytes

_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class Network:
    def __init__(self) -> None:
        """Each bundle is trusted beside the system's store, since a company's may hold only its own root."""
        self.bundles = list(filter(None, (pip.setting("cert"), *map(pip.variable, _BUNDLES))))
        self.identity, self._proxy = pip.setting("client-cert"), pip.setting("proxy")
        for given in filter(None, (*self.bundles, self.identity)):
            if not _path(given).exists():
                raise InputError(
                    f"{given.value}: there is no such certificate file. {given.origin} names it."
                )

    @property
    def trusted(self) -> list[str]:
        return ["the system's store", "certifi", *(f"{one.value} ({one.origin})" for one in self.bundles)]

    @cached_property
    def context(self) -> ssl.SSLContext:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(certifi.where())
        for given in filter(None, (*{one.value: one for one in self.bundles}.values(), self.identity)):
            try:
                if given is self.identity:
                    context.load_cert_chain(_path(given), password="")
                elif _path(given).is_dir():
                    context.load_verify_locations(capath=_path(given))
                else:
                    context.load_verify_locations(_path(given))
            except OSError as error:
                message = f"{given.value}: it is not a certificate in PEM form. {given.origin} names it."
                raise InputError(message) from error
        return context

    def proxy(self, url: str) -> Setting | None:
        if not self._proxy and not urllib.request.getproxies():
            return None
        from requests import utils

        if _is_in_a_range(url) or utils.should_bypass_proxies(url, None):
            return None
        found = self._proxy or Setting(
            utils.select_proxy(url, urllib.request.getproxies()) or "", "the environment"
        )
        if not found.value:
            return None
        return found if "://" in found.value else found._replace(value=f"http://{found.value}")

    def for_uv(self, folder: Path) -> dict[str, str]:
        """The same in uv's variables. It takes one bundle, in the place of all others."""
        variables = {"UV_SYSTEM_CERTS": "1"} | self._proxies
        if self.bundles:
            variables["SSL_CERT_FILE"] = self._merged(folder)
        if self.identity:
            variables["SSL_CLIENT_CERT"] = str(_path(self.identity))
        return variables

    @contextmanager
    def exported(self) -> Iterator[None]:
        """For a library that takes such settings only from the environment."""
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
        names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
        return dict.fromkeys(names, self._proxy.value) if self._proxy else {}

    def _merged(self, folder: Path) -> str:
        system = ssl.get_default_verify_paths().openssl_cafile
        places = {Path(certifi.where()), Path(system), *map(_path, self.bundles)}
        files = (file for one in places for file in (one.iterdir() if one.is_dir() else [one]))
        (folder / "trusted.pem").write_bytes(b"\n".join(read_bytes(one) for one in files if one.is_file()))
        return str(folder / "trusted.pem")


def _path(given: Setting) -> Path:
    return Path(given.value).expanduser().absolute()


def _is_in_a_range(url: str) -> bool:
    """requests knows only those of IPv4."""
    for entry in (os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")).split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(urlsplit(url).hostname or "") in ipaddress.ip_network(
                entry.strip(), False
            ):
                return True
    return False
