"""One module for each `paribus simulate` command."""
