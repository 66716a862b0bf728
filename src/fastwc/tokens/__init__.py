"""What a token is: the frozen rule, its steps in plain Python, and where input may be cut."""
