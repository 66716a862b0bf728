"""The word count as a MapReduce. `pipeline` tells the story; the other modules are its steps."""
