"""Tables and plots for people. They take plain data, and know no class of result."""
