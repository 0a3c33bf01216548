"""A sparse Bayesian utility, learned from noisy choices and presented as a CP-net."""
