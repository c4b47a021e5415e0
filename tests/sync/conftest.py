from tests.machines import desktop, laptop, remote

__all__ = ["desktop", "laptop", "remote"]
