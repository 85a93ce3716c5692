"""Every address passes through here on its way to a person or a file, and loses its secrets.

A secret may stand in the login, in the query or in the path, where some indexes put their tokens.
Nothing tells a token from a folder's name, so a path is shown only from a part that is known to be public.
"""

import re

# An address that was taken for a path has lost one of its slashes, or has had them turned.
_SCHEME = r"\b(?:[a-z]+\+)?(?:https?|ftps?|ssh|socks\w+):[/\\]{1,2}"
_ADDRESS = re.compile(rf"({_SCHEME})(?![/\\])(\S*[^\s`'\")>\],.;:])", re.I)
_HOST = re.compile(r"(?:[\w.${}-]+|\[[\da-f:.]+\])(?::\d+)?", re.I)
_PUBLIC_PATH = re.compile(r"/(?:repos|repositories|simple|whl|v1/query)(?:/.*)?$")
_FILE_NAME = re.compile(r"/[^/]+(?:\.[a-z][a-z\d]{0,7}|@[^/]+)$")


def _split(rest: str) -> tuple[str, str]:
    """The host and the path, from all that follows the scheme."""
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    host, path = authority.rpartition("@")[2], rest[len(authority) :]
    if not authority or _HOST.fullmatch(host):
        return host, path
    # The password holds a slash, or the address was cut inside its login.
    if "@" in path:
        return _split(path.partition("@")[2])
    return "…", ""


def without_login(address: str) -> str:
    """An address that still leads to its page, for a link."""
    scheme, slashes, rest = address.partition("://")
    if not slashes:
        return re.sub(r"^.*@", "", address)
    return scheme + slashes + "".join(_split(rest))


def _hidden(found: re.Match[str]) -> str:
    host, path = _split(found[2].replace("\\", "/"))
    path = re.split(r"[?#]", path, maxsplit=1)[0]
    if not path.strip("/"):
        return found[1] + host + path
    public = _PUBLIC_PATH.search(path) or _FILE_NAME.search(path)
    if public is None:
        return f"{found[1]}{host}/…"
    if public.start():
        host += "/…"
    return found[1] + host + public[0]


def hide_secrets(text: str) -> str:
    """The text, with each address in it cut down to its host and the public end of its path."""
    return _ADDRESS.sub(_hidden, text)
