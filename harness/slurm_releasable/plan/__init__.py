"""Size a pool of tokens: simulate a trace under each policy, for many sizes."""
