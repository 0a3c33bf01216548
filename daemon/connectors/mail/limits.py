"""Bounds on the mail that is read, well above real use. docs/mail.md lists them."""

MAX_MAIL_BYTES = 50_000_000
MAX_PARTS = 1000
MAX_CALENDAR_PARTS = 50
MAX_CALENDAR_BYTES = 2_000_000
MAX_HEADER = 4000  # Characters read of one header.
MAX_BODY = 20_000  # Characters searched for a question.
BACKLOG = 500  # How many of the newest mails are read when an account is first seen.
BATCH = 20  # Mails held in memory at once.
