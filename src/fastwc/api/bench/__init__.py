"""Text to try things on, and the native path timed against pure Python."""
