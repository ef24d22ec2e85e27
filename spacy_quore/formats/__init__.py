"""Documents in, relations out."""
