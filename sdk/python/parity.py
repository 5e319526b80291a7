"""Answers the calls of the parity test: a line in, a line out. Takes the path of policy.wasm."""

import json
import sys
from pathlib import Path

from policy import InvalidInputError, Policy


def main() -> None:
    policy = Policy(Path(sys.argv[1]))
    for line in sys.stdin.buffer:
        call = json.loads(line)
        try:
            reply = {"ok": policy.call(call["name"], **call["arguments"])}
        except InvalidInputError as error:
            reply = {"err": error.details}
        print(json.dumps(reply))


if __name__ == "__main__":
    main()
