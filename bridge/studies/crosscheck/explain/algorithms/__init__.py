"""Why two algorithms differ: a search for the smallest change to the port that passes the cross-check."""
