"""Calls rollguard's policy component through its `json` interface."""

import json
from pathlib import Path
from typing import Any

from wasmtime import Engine, Store
from wasmtime.component import Component, Linker

INTERFACE = "rollguard:policy/json@0.1.0"
MEMORY_BYTES = 512 << 20


class InvalidInputError(Exception):
    """The policy could not use its arguments. `details` has `message`, `object` and `path`."""

    def __init__(self, details: dict[str, Any]) -> None:
        super().__init__(details["message"])
        self.details = details


class Policy:
    """The compiled policy. Each call gets a new sandbox, so a failed one leaves nothing behind."""

    def __init__(self, path: Path) -> None:
        self._engine = Engine()
        self._component = Component.from_file(self._engine, path)
        interface = self._component.get_export_index(INTERFACE)
        function = interface and self._component.get_export_index("call", interface)
        if function is None:
            raise ValueError(f"{path} does not export {INTERFACE}")
        self._function = function

    def call(self, name: str, **arguments: object) -> Any:
        """Calls a function of the WIT, such as `traffic.weights`, with its parameters by name."""
        with Store(self._engine) as store:
            store.set_limits(memory_size=MEMORY_BYTES)
            instance = Linker(self._engine).instantiate(store, self._component)
            function = instance.get_func(store, self._function)
            assert function is not None
            result = function(store, name, json.dumps(arguments))
        answer = json.loads(result.payload)
        if result.tag == "err":
            raise InvalidInputError(answer)
        return answer
