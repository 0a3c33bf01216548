"""Agreeing on meetings with colleagues."""
