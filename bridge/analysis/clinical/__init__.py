"""What a clinical report says of one dataset."""
