"""PAGODA (desJardins 1992): probabilistic theories, learned online and used to act.

Start with `learner.Learner` to predict, or `agent.Agent` to act. See docs/pagoda.md.
"""
