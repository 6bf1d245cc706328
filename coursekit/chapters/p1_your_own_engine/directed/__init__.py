"""Small programs that each aim at one fault. Each differs from an earlier one in one way."""
