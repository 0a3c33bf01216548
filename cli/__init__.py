"""The command, the chat and terminal pictures."""
