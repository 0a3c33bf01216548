"""The chat in a terminal: history, completion, and notices above the line being typed."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory
from prompt_toolkit.patch_stdout import patch_stdout
from rich.console import Console

from ...config.endpoint import Endpoint
from ...config.home import Home
from ...config.locks import claims
from ...config.refusal import Refusal
from .. import client
from ..connection import Connection
from ..terminal import plain
from .conversation import Conversation, known_intents

_ACTIVITY_SECONDS = 300


def chat_in_terminal() -> None:
    home = Home.current()
    conversation = Conversation()
    shown: set[str] = set()

    def show_notice(text: str) -> None:
        shown.add(text)
        conversation.notice(text)
        # A new console each time, because standard output is replaced while a line is typed.
        Console().print(plain(text), style="cyan", markup=False, emoji=False, highlight=False)

    def show_unread() -> None:
        for text in client.ask("agenda/notices")["notices"]:
            if text not in shown:
                show_notice(text)

    client.on_notice = show_notice
    show_unread()
    alone = "" if claims(home) else " (The daemon is not running, so nothing arrives by itself.)"
    print(f'Ask for a time, or type "help". Ctrl-D leaves.{alone}')
    threading.Thread(target=_follow_notices, args=(home, show_notice), daemon=True).start()
    examples = sorted(known.example for known in known_intents() if known.example)
    (history := home.path / "chat-history").touch(mode=0o600)
    session: PromptSession[str] = PromptSession(
        history=FileHistory(history),
        completer=WordCompleter(examples, ignore_case=True, sentence=True),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
        reserve_space_for_menu=5,
    )
    next_sign = 0.0
    while not conversation.finished:
        try:
            with patch_stdout(raw=True):
                line = session.prompt("> ")
            for part in line.splitlines():
                conversation.hear(part)
            if time.monotonic() >= next_sign:
                # Typing shows that the user is there, which releases the questions held for her.
                next_sign = time.monotonic() + _ACTIVITY_SECONDS
                with suppress(Refusal):
                    client.ask("agenda/activity")
        except KeyboardInterrupt:
            continue
        except EOFError:
            break
    show_unread()  # which also marks those that were shown as read


def _follow_notices(home: Home, show: Callable[[str], None]) -> None:
    while True:
        if claims(home) and (endpoint := Endpoint.announced(home)):
            with (
                suppress(OSError, Refusal, ValueError, KeyError, TypeError),
                closing(Connection(endpoint, [client.NOTICE_TOPIC])) as connection,
            ):
                while True:
                    if received := connection.receive(10):
                        show(json.loads(received[1])["text"])
        time.sleep(1)
