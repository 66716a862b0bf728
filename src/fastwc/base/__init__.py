"""What every layer above uses: named tuples, and the checks of options."""
