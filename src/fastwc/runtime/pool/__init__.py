"""The engine that runs tasks in worker processes on this machine."""
