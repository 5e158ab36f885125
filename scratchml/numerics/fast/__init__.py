"""What several families' fast paths share."""
