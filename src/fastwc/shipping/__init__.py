"""How a user's functions and modules reach the workers."""
