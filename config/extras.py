"""Keeping a library from loading the extras that it would pick up if it found them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

# paho's look-up of SRV records loads dnspython, which is here only for caldav.
PAHO_EXTRA = "dns.resolver"
# httpx's own command line loads rich and pygments.
HTTPX_EXTRA = "httpx._main"
# numba loads scipy for linear algebra, which no kernel here uses.
NUMBA_EXTRA = "scipy"


@contextmanager
def without(module: str) -> Iterator[None]:
    """Meanwhile, importing `module` fails as if it were not installed, unless it is loaded."""
    loaded = sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if loaded is None:
            sys.modules.pop(module, None)
