"""Downloads a feed to a private file. Its address is a credential, and appears in no error."""

import json
import logging
import os
import ssl
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from .... import __version__
from ....config.extras import HTTPX_EXTRA, without
from ....config.home import write_private
from .limits import ANSWER_SECONDS, HURRIED_SECONDS
from .model import Unreadable
from .network import bounded, describe_failure

with without(HTTPX_EXTRA):
    import httpx

# httpx logs each address that it requests.
for _name in ("httpx", "httpcore"):
    logging.getLogger(_name).setLevel(logging.WARNING)

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def download(address: str, path: Path, *, hurried: bool = False) -> None:
    """Replaces `path` with the whole feed, or leaves it as it is."""
    scheme, _, rest = address.strip().partition("://")
    secure = scheme.lower() != "http"
    validators = path.with_suffix(".json")
    headers = {"User-Agent": f"Paribus/{__version__}", "Accept": "text/calendar, */*;q=0.5"}
    if path.exists() and validators.exists():
        headers |= json.loads(validators.read_bytes())

    def stay_secure(request: httpx.Request) -> None:
        if secure and request.url.scheme != "https":
            raise Unreadable("the server redirects to an address without encryption")

    try:
        with (
            httpx.Client(
                verify=_trust(os.environ.get("SSL_CERT_FILE")),
                timeout=HURRIED_SECONDS if hurried else ANSWER_SECONDS,
                follow_redirects=True,
                event_hooks={"request": [stay_secure]},
            ) as client,
            client.stream("GET", f"http{'s' * secure}://{rest}", headers=headers) as response,
        ):
            if response.status_code == httpx.codes.NOT_MODIFIED and path.exists():
                return
            if response.status_code != httpx.codes.OK:
                raise Unreadable(_describe_status(response.status_code))
            _save(response, path, hurried)
    except httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError:
        raise Unreadable("its address is not a valid URL") from None
    except httpx.HTTPError as error:
        raise Unreadable(describe_failure(error)) from None
    kept = {_CONDITIONS[k]: v for k, v in response.headers.items() if k in _CONDITIONS}
    write_private(validators, json.dumps({k: v for k, v in kept.items() if v.isascii()}).encode())


@cache
def _trust(certificates: str | None) -> ssl.SSLContext:
    """Loading the authorities takes longer than most downloads. httpx honours the variable."""
    return httpx.create_ssl_context()


def _save(response: httpx.Response, path: Path, hurried: bool) -> None:
    with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        try:
            draft.writelines(bounded(response.iter_bytes(), hurried))
            draft.close()
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def _describe_status(status: int) -> str:
    if status in (401, 403):
        advice = "use the secret or published address, or give --username if it is CalDAV"
    elif status in (404, 410):
        advice = "the address is wrong or has been reset; copy it again"
    else:
        advice = "try again later"
    return f"the server answered {status} {httpx.codes.get_reason_phrase(status)}; {advice}"
