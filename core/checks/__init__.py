"""What a change set must pass before it is offered."""
