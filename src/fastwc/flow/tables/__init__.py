"""From items to tables.

dicts      an item to a dict of plain values, and such dicts as JSON Lines
schemas    the one Arrow type that holds some values
writing    the two stages that make Arrow or Parquet: find the schema, then write with it
"""
