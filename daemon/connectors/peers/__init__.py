"""Sealed letters to and from paired assistants, over a broker that nobody needs to trust."""
