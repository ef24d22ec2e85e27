"""Fine-tuning the bundled weights on a user's labels."""
