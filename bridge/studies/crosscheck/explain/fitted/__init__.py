"""Why two fitted models differ: a search, through their predictions, for a change that makes them agree."""
