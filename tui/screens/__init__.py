"""The screens, each with its stylesheet beside it, and the ways that lead from one to the next."""
