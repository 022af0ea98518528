import pytest
from click.testing import CliRunner

from tsenum.cli.main import main


@pytest.fixture
def run():
    """Run a command in this process. The result has `exit_code`, `stdout` and `stderr`; a traceback fails the test."""

    def invoke(*args, stdin=None):
        return CliRunner().invoke(main, [str(arg) for arg in args], input=stdin, catch_exceptions=False)

    return invoke
