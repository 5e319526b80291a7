import json
from pathlib import Path

import pytest

from example import describe
from policy import InvalidInputError, Policy

SDK = Path(__file__).parent.parent
RELEASE = (SDK / "testdata/release.json").read_text()


@pytest.fixture(scope="module")
def policy() -> Policy:
    return Policy(SDK.parent / "host/component/policy.wasm")


def test_describes_the_split(policy: Policy) -> None:
    assert next(describe(policy, json.loads(RELEASE)["items"])) == "checkout: canary 20, stable 80"


def test_describes_a_fault(policy: Policy) -> None:
    faulty = json.loads(RELEASE.replace('"canaryService": "checkout-canary"', '"canaryService": "other"'))
    assert "error gateway/backend-not-in-route" in "\n".join(describe(policy, faulty["items"]))


def test_bad_input_is_an_error(policy: Policy) -> None:
    with pytest.raises(InvalidInputError, match="not valid JSON"):
        policy.call("validate.check", request={"subject": "{"})
