"""Text to spans, and the steps between spans and final tokens."""
