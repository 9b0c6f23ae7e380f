"""Ways of learning: the `Method` contract, the built-in methods, and what they share."""
