"""Write a random scenario from a seed, play it, and count what happened."""
