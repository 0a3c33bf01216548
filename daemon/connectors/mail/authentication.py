"""What the user's own mail server said of a sender (RFC 8601).

Anyone can put an Authentication-Results header in a mail, but the receiving server writes its
own above all of those. So headers are read from the top, and only while they bear its name.
"""

import re
from collections.abc import Iterable
from typing import Literal

Verdict = Literal["passed", "failed", "unknown"]

# For each method, the properties that name the domain which it vouches for.
_IDENTITIES = {
    "dmarc": ("header.from",),
    "dkim": ("header.d", "header.i"),
    "spf": ("smtp.mailfrom",),
}
_PAIR = re.compile(r"([\w.-]+)(?:/\d+)?\s*=\s*(\S*)")


def verdict(headers: Iterable[str], trusted_server: str | None, author: str | None) -> Verdict:
    """A pass counts only if it is for the very domain of `author`."""
    if not trusted_server or not author:
        return "unknown"
    trusted = trusted_server.strip().lower()
    for header in headers:
        opening, *clauses = _bare(header).lower().split(";")
        server = "".join(opening.split()[:1])
        if server != trusted and not server.endswith(f".{trusted}"):
            break
        results = [pairs for pairs in map(_PAIR.findall, clauses) if pairs]
        # Fastmail and iCloud put headers about other checks first.
        if results := [pairs for pairs in results if pairs[0][0] in _IDENTITIES]:
            return _judge(results, author.rpartition("@")[2])
    return "unknown"


def _judge(results: list[list[tuple[str, str]]], domain: str) -> Verdict:
    if any(pairs[0] == ("dmarc", "fail") for pairs in results):
        return "failed"
    for (method, result), *properties in results:
        named = [value for name, value in properties if name in _IDENTITIES[method]]
        if result == "pass" and named and all(v.rpartition("@")[2] == domain for v in named):
            return "passed"
    return "unknown"


def _bare(header: str) -> str:
    """Without comments and quotes, in which the sender's own words could pass for a result."""
    kept, depth, quoted = [], 0, False
    for token in re.findall(r"\\.|.", header, re.DOTALL):
        if token == '"' and not depth:
            quoted = not quoted
        elif quoted:
            kept.append(token if token.isalnum() or token in ".@-" else "_")
        elif token in "()":
            depth = max(depth + (1 if token == "(" else -1), 0)
            kept.append(" ")
        elif not depth:
            kept.append(token)
    return "".join(kept)
