"""Learning by looking one move ahead.

PPO learns only about the move that was made, so it never finds out that a move which it has ruled
out was the best. Here the engine makes several moves in each position, a critic that sees every
hand values what follows, and the policy learns all those values at once.
"""
