"""A calendar on a CalDAV server: discovery, a private copy kept by sync token, guarded writes."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from hashlib import sha256
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from caldav.collection import Calendar
from caldav.davclient import DAVClient
from caldav.lib import error as errors

from ....config.calendars import CalendarSource
from ....config.home import write_private
from ....config.refusal import Refusal
from ....config.secrets import read_password
from .document import too_many
from .event_text import is_own_name
from .limits import ANSWER_SECONDS, HURRIED_SECONDS, MAX_EVENTS
from .model import Unreadable
from .network import bounded, describe_failure
from .properties import printable
from .series import read_series

# The library logs addresses and whole events.
logging.getLogger("caldav").setLevel(logging.CRITICAL + 1)

_BATCH, _CHUNK = 200, 65_536
_CALENDAR = "{urn:ietf:params:xml:ns:caldav}calendar"
_TYPE = '<propfind xmlns="DAV:"><prop><resourcetype/></prop></propfind>'
_PRIVILEGES = '<propfind xmlns="DAV:"><prop><current-user-privilege-set/></prop></propfind>'
_CHANGED_ELSEWHERE = (404, 409, 412)


class ChangedElsewhere(Exception):
    """The server's copy is not the one that Paribus last wrote, so it was left alone."""


class DavCalendar:
    def __init__(self, client: Any, calendar: Any) -> None:
        self._client, self._calendar = client, calendar

    @property
    def url(self) -> str:
        return str(self._calendar.url)

    def is_writable(self) -> bool:
        """True also if the server does not say."""
        tree = self._client.propfind(self.url, _PRIVILEGES).tree
        granted = {e.tag for e in tree.iterfind(".//{DAV:}privilege/*")}
        return not granted or bool(granted & {"{DAV:}all", "{DAV:}write", "{DAV:}bind"})

    def count(self) -> int:
        listing = self._calendar.get_objects_by_sync_token()
        return len(listing.objects) - len(listing.deleted_urls)

    def mirror(self, folder: Path, report: Callable[[int, int], None]) -> None:
        """Brings the folder up to date, fetching only what has changed (RFC 6578)."""
        state_file = folder / ".state.json"
        state = json.loads(state_file.read_bytes()) if state_file.exists() else {}
        token, etags = state.get("token"), state.get("etags", {})
        changes = None
        if token and not token.startswith("fake-"):
            with suppress(errors.DAVError):  # It has expired.
                changes = self._calendar.get_objects_by_sync_token(token, disable_fallback=True)
        whole = changes is None
        if changes is None:
            changes = self._calendar.get_objects_by_sync_token()
        if changes.truncated:
            raise Unreadable("the server lists only part of the calendar")
        if len(changes.objects) > MAX_EVENTS:
            raise too_many()
        gone = {_local_name(url) for url in changes.deleted_urls}
        listed = {_local_name(o.url): o for o in changes.objects}
        if whole:
            gone |= {file.name for file in folder.glob("*.ics")} - listed.keys()
        wanted = [
            item
            for name, item in listed.items()
            if name not in gone and not (item.etag and item.etag == etags.get(name))
        ]
        for done in range(0, len(wanted), _BATCH):
            report(done, len(wanted))
            batch = wanted[done : done + _BATCH]
            fetched = self._calendar.multiget([item.url for item in batch])
            texts = {_local_name(item.url): item.data for item in fetched}
            for item in batch:
                name = _local_name(item.url)
                if text := texts.get(name) or self._get(str(item.url))[0]:
                    write_private(folder / name, text.encode())
                    etags[name] = item.etag
                else:
                    gone.add(name)
        for name in gone:
            (folder / name).unlink(missing_ok=True)
            etags.pop(name, None)
        if wanted or gone or changes.sync_token != token:
            write_private(
                state_file, json.dumps({"token": changes.sync_token, "etags": etags}).encode()
            )

    def put(self, name: str, text: str, etag: str | None) -> str:
        """Creates an event, or replaces the version that has `etag`. Returns the new tag."""
        url = self._url_of(name)
        condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        with _as_write():
            headers = {"Content-Type": "text/calendar; charset=utf-8", **condition}
            response = self._client.put(url, text, headers)
        if response.status not in _CHANGED_ELSEWHERE:
            _require_success(response.status, "write")
            if new := response.headers.get("ETag"):
                return str(new)
        # A server that rewrites an event sends no tag; and a write that was cut off before its
        # tag was noted comes back as a conflict with itself.
        stored, new = self._get(url)
        if stored and new and _meaning(stored) == _meaning(text):
            return new
        raise ChangedElsewhere

    def delete(self, name: str, etag: str) -> None:
        with _as_write():
            status = self._client.delete(self._url_of(name), {"If-Match": etag}).status
        if status == 412 and self._get(self._url_of(name))[0]:
            raise ChangedElsewhere
        if status not in _CHANGED_ELSEWHERE:
            _require_success(status, "delete")

    def fetch(self, name: str) -> tuple[str | None, str | None]:
        return self._get(self._url_of(name))

    def _get(self, url: str) -> tuple[str | None, str | None]:
        """The text and the tag of an event, if it exists."""
        response = self._client.request(url)
        if response.status in (404, 410):
            return None, None
        _require_success(response.status, "read")
        return response.raw, response.headers.get("ETag")

    def _url_of(self, name: str) -> str:
        return f"{self.url.rstrip('/')}/{name}"


@contextmanager
def connect(
    source: CalendarSource, url: str | None = None, *, hurried: bool = False
) -> Iterator[DavCalendar]:
    """Finds the calendar, unless its `url` is known. Whatever fails becomes `Unreadable`."""
    try:
        # iCloud keeps each calendar on another host than the one that the user names.
        address = url or source.source.get_secret_value().strip()
        _require_encryption(address)
        with DAVClient(
            address,
            username=source.username,
            password=read_password(
                source.username or "", source.password_command, source.password_file
            ),
            timeout=HURRIED_SECONDS if hurried else ANSWER_SECONDS,
            ssl_verify_cert=os.environ.get("SSL_CERT_FILE", True),
            enable_rfc6764=False,
            rate_limit_handle=False,
        ) as client:
            _bound_answers(client.session, hurried)
            found = Calendar(client, url) if url else _discover(client, source.collection)
            _require_encryption(str(found.url))
            yield DavCalendar(client, found)
    except Unreadable:
        raise
    except Refusal as refusal:
        raise Unreadable(str(refusal)) from None
    except errors.AuthorizationError as error:
        if error.status == 403:
            raise Unreadable("the server forbids this to that user; check its sharing") from None
        advice = "most providers need an app password"
        raise Unreadable(f"the server refused the user name or password; {advice}") from None
    except errors.NotFoundError:
        raise Unreadable("the server has no calendar there; check the address") from None
    except Exception as error:
        raise Unreadable(describe_failure(error)) from None


@contextmanager
def _as_write() -> Iterator[None]:
    """A server that forbids one write may still be read, and may allow the next."""
    try:
        yield
    except errors.AuthorizationError as error:
        if any(name.endswith("no-uid-conflict") for name in error.preconditions):
            raise ChangedElsewhere from None
        if error.status == 403:
            raise Unreadable("the server forbids writing there") from None
        raise


def _bound_answers(session: Any, hurried: bool) -> None:
    """The library would read an answer of any size into memory."""

    def read(response: Any, **options: object) -> None:
        # niquests has no public way to hand back a body that was read as a stream.
        response._content = b"".join(bounded(response.iter_content(_CHUNK), hurried))

    session.stream = True
    session.hooks["response"].append(read)


def _require_encryption(address: str) -> None:
    parts = urlsplit(address)
    with suppress(ValueError):
        if parts.scheme == "https" or parts.hostname == "localhost":
            return
        if ip_address(parts.hostname or "").is_loopback:
            return
    raise Unreadable("a password is sent only to an https address")


def _discover(client: Any, collection: str | None) -> Any:
    """The address is a calendar's, an account's or the server's (RFC 6764, section 5)."""
    response = client.propfind(str(client.url), _TYPE)
    if response.tree is not None and response.tree.find(f".//{_CALENDAR}") is not None:
        return client.calendar(url=response.redirected_to or client.url)
    if response.status != 207:
        client.url = client.url.join("/.well-known/caldav")
        response = client.propfind(str(client.url), _TYPE)
        if response.status != 207:
            raise Unreadable("no CalDAV server answers at that address")
    client.url = response.redirected_to or client.url
    calendars = [(printable(c.get_display_name() or ""), c) for c in client.get_calendars()]
    matching = [
        calendar
        for name, calendar in calendars
        if collection is None or collection.casefold() in (name.casefold(), _last(calendar.url))
    ]
    if len(matching) == 1:
        return matching[0]
    if not calendars:
        raise Unreadable("the account has no calendar")
    names = ", ".join(sorted(f'"{name or _last(c.url)}"' for name, c in calendars))
    raise Unreadable(f"choose one of the account's calendars with --collection: {names}")


def _require_success(status: int, action: str) -> None:
    if not 200 <= status < 300:
        raise Unreadable(f"the server would not {action} an event (status {status})")


def _meaning(text: str) -> object:
    series, _, _ = read_series(text.encode(), UTC, ())
    return [(s.uid, s.times, [v.title for v in s.versions], "X-PARIBUS" in text) for s in series]


def _last(url: object) -> str:
    return unquote(str(url).rstrip("/").rpartition("/")[2]).casefold()


def _local_name(url: object) -> str:
    """The server chooses names, so only Paribus's own are kept as they are."""
    name = unquote(str(url).rpartition("/")[2])
    return name if is_own_name(name) else f"{sha256(name.encode()).hexdigest()[:32]}.ics"
