"""What scans have learned of each monitor's files."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "biasmon_file_index",
        sa.Column("monitor", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
