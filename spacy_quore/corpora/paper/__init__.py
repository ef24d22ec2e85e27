"""The English corpora of the QuORE paper, and its augmentation."""
