"""The clinical section, for a comparison and an external cohort alike."""
