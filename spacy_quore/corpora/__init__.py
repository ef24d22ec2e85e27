"""Readers for corpora and benchmarks."""
