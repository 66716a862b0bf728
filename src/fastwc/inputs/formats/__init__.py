"""A reader for each format. Each gives blocks of text, so no later step knows the format."""
