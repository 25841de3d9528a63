"""The benchmark study of 25 classifiers."""
