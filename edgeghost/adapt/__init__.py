"""A better model from labels."""
