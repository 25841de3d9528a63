"""Run other people's estimators under the packages that pickled them, in a process of their own."""
