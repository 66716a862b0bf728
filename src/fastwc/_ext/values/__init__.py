"""What the text of a value means. `fastwc.inputs.values` has the specifications."""
