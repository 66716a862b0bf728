"""Sources to chunks, and a chunk to blocks of selected text."""
