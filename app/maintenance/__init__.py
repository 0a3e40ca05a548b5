"""What an operator does to a whole installation: backup, restore and key rotation."""
