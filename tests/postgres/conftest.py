"""Fixtures of the PostgreSQL tests: tests/lab/sandbox --with postgres pytest tests/postgres"""

import sys
from collections.abc import Iterator

import pytest

from cluster import LAB, install
from postgres import Postgres, password_lines

sys.path.append(str(LAB.parent / "cli"))
pytest.register_assert_rewrite("reader")


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Postgres]:
    install()
    passwords = tmp_path_factory.mktemp("home") / "pgpass"
    passwords.write_text("\n".join(password_lines()) + "\n")
    passwords.chmod(0o600)
    # Slurm's daemons inherit this too, and the recorder must prefer its own file.
    with Postgres() as running, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGPASSFILE", str(passwords))
        yield running


@pytest.fixture
def database(server: Postgres) -> Postgres:
    """With roles, and no tables yet."""
    server.set_up()
    return server
