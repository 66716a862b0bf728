"""What the text of a value means. `fastwc.inputs.records.values` has the specifications."""
