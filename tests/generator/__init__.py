"""A seeded generator of valid kernels, whose results are exact and do not depend on the order of iterations."""
