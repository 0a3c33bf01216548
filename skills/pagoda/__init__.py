"""The PAGODA learner as a service."""
