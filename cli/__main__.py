"""`python -m paribus.cli`, which is how Paribus starts its own daemon."""

from .main import main

main()
