from lamina.core.search.scope import Scope


def search(index, memory, text, limit=20):
    """Bring an index up to date and search it, as `lamina search` does."""
    (scope := Scope(index)).refresh(memory)
    return scope.search(memory, text, limit=limit)
