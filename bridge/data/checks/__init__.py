"""What the data says of each column's role, and of what would flatter a learner."""
