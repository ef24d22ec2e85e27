"""Scorers for extracted relations."""
