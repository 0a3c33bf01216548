"""The user's part in meetings that are agreed with colleagues, whoever organises them."""
