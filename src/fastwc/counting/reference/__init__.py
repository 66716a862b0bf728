"""The back end in plain Python, which is the specification of the native one."""
