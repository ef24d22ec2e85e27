"""Users' labels, from our JSON lines and from annotation tools, as Docs with relations."""
