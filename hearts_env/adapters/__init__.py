"""`Tables` in the shapes that PettingZoo, Gymnasium, Stable-Baselines3 and chat models expect."""
