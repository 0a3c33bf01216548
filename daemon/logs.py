"""The log file in the home folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler

from ..config.home import Home


@contextmanager
def logging_to(home: Home) -> Iterator[None]:
    handler = RotatingFileHandler(
        home.log_file, maxBytes=1_000_000, backupCount=3, encoding="utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.raiseExceptions = False  # a full disk is reported once, by the store
    # Libraries log feed addresses and message contents, so their lines are dropped.
    handlers = {"": logging.NullHandler(), "paribus": handler, "asyncio": handler}
    logging.getLogger("paribus").setLevel(logging.INFO)
    for name, target in handlers.items():
        logging.getLogger(name).addHandler(target)
    try:
        yield
    finally:
        for name, target in handlers.items():
            logging.getLogger(name).removeHandler(target)
        handler.close()
