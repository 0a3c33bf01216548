"""Invitations by mail: what they say, what to answer, and the answers (Zanuttini 2011, 4.2)."""
