"""Thinc layers around the networks, registered as `spacy_quore.Name.v1`."""
