"""What a count gives back: in Python, in files, on a terminal and in a notebook."""
