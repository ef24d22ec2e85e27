"""Readers for the Chinese corpora SAOKE and COER, and their splits."""
