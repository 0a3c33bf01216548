"""Bounds on what is read, well above real use. docs/calendars.md lists them."""

MAX_BYTES = 200_000_000  # For one file or feed, after decompression.
MAX_EVENTS = 500_000  # For one calendar.
MAX_TIMES = 500_000  # Repeats listed for one calendar.
MAX_REPEATS, REPEAT_YEARS = 50_000, 5  # For one rule: a little more than hourly.
MAX_RULES = 10  # RRULE lines in one event.
MAX_TEXT = 500  # Characters kept of a title or a place.
MAX_ATTENDEES = 200  # Addresses kept for one event.
MAX_PROBLEMS = 100  # Problems reported for one calendar.
YEARS_LISTED_BACK, YEARS_LISTED_AHEAD = 20, 3
MAX_FOLDER_DEPTH = 3
ANSWER_SECONDS = 20  # For a server to say anything.
DOWNLOAD_SECONDS = 300
HURRIED_SECONDS = 5  # In place of both, when a command refreshes a calendar in passing.
MAX_OWN_FILE_BYTES = 150_000  # Read back from one file in Paribus's own folder.
