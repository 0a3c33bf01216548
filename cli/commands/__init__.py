"""One module for each `paribus` command, imported only when it runs."""
