"""What became of each test on each target, and the verdict that follows."""
