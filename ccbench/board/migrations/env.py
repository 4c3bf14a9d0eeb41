"""Run the migrations inside the caller's transaction, so that a kill leaves none half done."""

from alembic import context

from ccbench.board.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()
