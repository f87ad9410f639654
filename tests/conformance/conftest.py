"""These tests check the binary against public test files, which are kept outside the project."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def conformance(pytestconfig: pytest.Config) -> Path:
    """The folder of the test files, from $TROUGH_CONFORMANCE."""
    named = os.environ.get("TROUGH_CONFORMANCE")
    assert named, "set TROUGH_CONFORMANCE to the folder of the conformance files"
    folder = (pytestconfig.invocation_params.dir / named).resolve()
    assert folder.is_dir(), f"TROUGH_CONFORMANCE names no folder: {folder}"
    return folder
