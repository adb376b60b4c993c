"""A worker that can run Python variants: `klab_worker.py LIBRARY KIND [--for-tools]`.

The interpreter loads klab's worker as a library and enters its main loop, which calls back here.
So the variant shares klab's CUDA context, and klab needs no libpython. python_bridge.hpp lists the
requests.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"klab needs Python 3.11 or later, and this is {sys.version.split()[0]}")

import ctypes
import faulthandler
import json
import os
import signal
import traceback
from collections.abc import Callable
from typing import Any

import klab_arrays
import klab_libraries
import klab_loader

STACK_DESCRIPTOR = 5  # as in runner/python_worker.hpp
INITIAL_SEARCH_PATHS = frozenset(sys.path)


def parse_param(value: int | str) -> object:
    """A param that is not an integer arrives as text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return {"True": True, "False": False, "None": None}.get(str(value), value)


class Variant:
    """A function, bound to the buffers of one case."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request
        self.path = os.fsdecode(bytes.fromhex(request["path"]))
        self.directory = os.path.dirname(self.path)
        self.namespace: dict[str, Any] = {}
        self.names: list[str] = []
        self.search_paths: list[str] = []  # those that it has added to sys.path
        self.function: Callable[[], Any] = lambda: None
        self.settings = klab_libraries.TorchSettings()

    def load(self) -> None:
        name, buffers, is_on_host = map(
            self.request.__getitem__, ("function", "buffers", "is_on_host")
        )
        module = klab_loader.load_module(self.path, bytes.fromhex(self.request["text"]))
        self.namespace = vars(module)
        function = klab_loader.find_function(module, name)
        values = {key: parse_param(value) for key, value in self.request["values"].items()}
        self.names = klab_loader.select_arguments(function, name, [*buffers, *values])
        library = klab_libraries.select_array_library(function, module, is_on_host)
        for key in buffers.keys() & self.names:
            buffer = klab_arrays.Buffer(**buffers[key], is_on_host=is_on_host)
            values[key] = klab_libraries.convert_buffer(buffer, library, is_on_host)
        self.function = klab_loader.bind_arguments(
            function, {key: values[key] for key in self.names}
        )

    def remove_modules(self) -> None:
        """Makes the next case import the user's modules again: another's may have their names."""
        self.search_paths = [
            path
            for path in map(str, sys.path)
            if path not in INITIAL_SEARCH_PATHS and klab_loader.is_user_path(path, self.directory)
        ]
        for name, module in list(sys.modules.items()):
            attributes = getattr(module, "__dict__", {})
            if path := str(attributes.get("__file__") or ""):
                is_own = path.endswith(".py") and klab_loader.is_user_path(path, self.directory)
            else:  # a package without __init__.py, which keeps its submodules as attributes
                is_own = "__path__" in attributes and any(
                    os.path.isdir(os.path.join(base, *name.split(".")))
                    for base in (self.directory, *self.search_paths)
                )
            if is_own and not name.startswith("klab_user_"):
                del sys.modules[name]
        sys.path[:] = [path for path in sys.path if path not in self.search_paths]


class Server:
    """Has a method for each request."""

    variant: Variant

    def __init__(self) -> None:
        self.interleaved_variants: list[Variant] = []
        self.returned: Any = None
        self.reply = b""

    def discard_variants(self, *variants: Variant) -> None:
        for variant in (*variants, *self.interleaved_variants):
            variant.function = lambda: None
            # It is a reference cycle that may hold device memory. PyTorch needs its keys to stay.
            variant.namespace.update(dict.fromkeys(variant.namespace))
        self.interleaved_variants.clear()
        klab_libraries.clear_caches()

    def bind(self, request: dict[str, Any]) -> list[str]:
        for variant in self.interleaved_variants:
            if variant.request == request:
                self.variant = variant
                sys.path += variant.search_paths
                klab_libraries.apply_settings(variant.settings)
                return variant.names
        self.variant = Variant(request)
        if self.interleaved_variants and not request["is_interleaved"]:
            self.discard_variants()
        self.variant.load()
        return self.variant.names

    def call(self) -> None:
        self.returned = self.variant.function()
        if jax := sys.modules.get("jax"):  # it may not have enqueued its work yet
            jax.block_until_ready(self.returned)

    def describe(self) -> object:
        def describe_value(value: Any) -> object:
            if not klab_arrays.is_array(value):
                return None if value is None else type(value).__name__
            if hasattr(value, "__array_interface__"):  # a NumPy scalar has no stable address
                value = sys.modules["numpy"].asarray(value)
                converted_arrays.append(value)
            return klab_arrays.describe_array(value)

        converted_arrays: list[object] = []
        returned, self.returned = self.returned, (self.returned, converted_arrays)
        if isinstance(returned, dict):
            return [[str(name), describe_value(value)] for name, value in returned.items()]
        values = returned if isinstance(returned, tuple | list) else [returned]
        return [["", describe_value(value)] for value in values]

    def release(self) -> None:
        self.returned = None

    def unbind(self) -> None:
        self.returned = None
        self.variant.remove_modules()
        settings = klab_libraries.get_torch_settings()
        klab_libraries.apply_settings(klab_libraries.TorchSettings())
        if settings is None or not self.variant.request["is_interleaved"]:
            self.discard_variants(self.variant)
        elif self.variant not in self.interleaved_variants:
            self.variant.settings = settings
            self.interleaved_variants.append(self.variant)

    def handle_request(self, operation: bytes, body: bytes | None) -> int | None:
        """Returns the address of the reply, or None if there is nothing to say."""
        try:
            result = getattr(self, operation.decode())(*([json.loads(body)] if body else []))
            if result is None:
                return None
            reply = {"result": result}
        except BaseException as error:
            status = klab_libraries.get_error_status(error)
            if status != "skipped" and not isinstance(error, klab_loader.UsageError):
                traceback.print_exception(error)
            message = klab_loader.format_error(error, self.variant.directory)
            reply = {"status": status, "message": message.encode(errors="replace").decode()}
        self.reply = json.dumps(reply).encode()
        return ctypes.cast(ctypes.c_char_p(self.reply), ctypes.c_void_p).value


def main() -> None:
    library, kind, *options = sys.argv[1:]
    del sys.argv[1:]  # a variant's file may parse them
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.set_inheritable(STACK_DESCRIPTOR, False)
    faulthandler.enable(STACK_DESCRIPTOR, all_threads=False)
    faulthandler.register(signal.SIGUSR2, STACK_DESCRIPTOR, all_threads=False)
    callback_type = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)
    callback = callback_type(Server().handle_request)
    ctypes.CDLL(library).klab_run_worker(kind == "cuda", "--for-tools" in options, callback)


if __name__ == "__main__":
    main()
