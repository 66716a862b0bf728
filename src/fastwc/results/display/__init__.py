"""Tables and plots for people. They take a table or a grid, and know no class of result."""
