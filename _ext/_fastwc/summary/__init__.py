"""The keys, figures and rows of summaries."""
