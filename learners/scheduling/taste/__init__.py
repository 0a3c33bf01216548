"""When one person likes to meet: the sparse Bayesian utility, put to work on a calendar."""
