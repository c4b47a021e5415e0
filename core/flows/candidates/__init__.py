"""What is ready to become permanent: each kind of candidate, and gathering them."""
