"""`fastwc columns`: a full count of the values of all columns, reduced to a row for each."""
