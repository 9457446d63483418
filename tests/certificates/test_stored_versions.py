"""Files that earlier releases wrote. They are never regenerated: a failure here calls for a migration."""

import json
from pathlib import Path

import pytest

import exactkernel as ek
from exactkernel.certificates.storage import VERSION


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_stored_version_still_verifies_whole(version):
    path = Path(__file__).with_name("stored") / f"version-{version}.json"
    verification = ek.verify(path)
    assert verification.flaws == []
    assert len(verification.statements) == len(json.loads(path.read_bytes())["certificates"])
