"""`Tables` in the shapes that PettingZoo, Gymnasium and Stable-Baselines3 expect."""
