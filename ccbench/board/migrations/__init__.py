"""Alembic's environment. `store.open_board` runs it."""
