"""The user's own code, as `optimizer=` and `metric=` name it, and the rule for running it."""

import importlib
import inspect
import pickle
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from chembase.errors import ChempromptError, InputError, did_you_mean
from chembase.files import fingerprint, read_bytes

CODE_KEYS = ("optimizer", "metric")
_REFERENCE = re.compile(r"(?:(?P<file>.+\.py)|\w+(?:\.\w+)*):(?P<name>\w+)")
_OBJECT = re.compile(r"<\w+>")
_FOLDERS: set[Path] = set()
"""Those of the files that were run."""


def strategy_names() -> list[str]:
    """Those that ship: a module in `strategies/` for each."""
    modules = pkgutil.iter_modules([str(Path(__file__).parents[1] / "strategies")])
    return sorted(module.name for module in modules if not module.name.startswith("_"))


class Extension(str):
    """The name of a user's code: `FILE.py:NAME`, `module:NAME`, or `<NAME>` for an object.

    It is stored as that text. Nothing is imported or run before `target` is asked for.
    """

    @classmethod
    def of(cls, value: Any) -> Self:
        """Raises `ValueError` for text that names no code."""
        if isinstance(value, cls):
            return value
        if not isinstance(value, str | Path):
            if not any(hasattr(value, name) for name in ("__call__", "run", "compile")):
                raise ValueError("expected FILE.py:NAME, module:NAME, or the object itself")
            name = getattr(value, "__name__", type(value).__name__)
            extension = cls("<" + re.sub(r"\W", "", name) + ">")
            extension.__dict__["target"] = value
            return extension
        if _OBJECT.fullmatch(str(value)):
            raise ValueError("this was an object in a Python program, which has to give it again")
        if not (found := _REFERENCE.fullmatch(str(value))):
            raise ValueError("expected FILE.py:NAME or module:NAME")
        if not found["file"]:
            return cls(value)
        return cls(f"{Path(found['file']).expanduser().absolute()}:{found['name']}")

    @property
    def is_object(self) -> bool:
        return bool(_OBJECT.fullmatch(self))

    @property
    def short_name(self) -> str:
        """Without a folder, and fit for a file's name."""
        source, _, name = self.strip("<>").rpartition(":")
        stem = Path(source).name.removesuffix(".py")
        return re.sub(r"[^\w.+-]", "_", f"{stem}.{name}").lstrip(".+-")[-70:]

    @cached_property
    def target(self) -> Any:
        source, _, name = self.rpartition(":")
        with self.blamed():
            module = _run(Path(source)) if source.endswith(".py") else _import(source)
        if not hasattr(module, name):
            raise InputError(f"{source} defines no {name}.", fix=did_you_mean(name, vars(module)))
        return getattr(module, name)

    @cached_property
    def fingerprint(self) -> str:
        """Of its source, as far as that can be found. What the source imports is left out."""
        target, (source, _, _) = self.target, self.rpartition(":")
        if source.endswith(".py"):
            return fingerprint(read_bytes(Path(source)))
        with suppress(OSError, TypeError):
            if source:
                return fingerprint(inspect.getsource(sys.modules[source]))
            has_source = inspect.isroutine(target) or inspect.isclass(target)
            return fingerprint(inspect.getsource(target if has_source else type(target)))
        return ""

    @contextmanager
    def blamed(self, *passing: type[Exception]) -> Iterator[None]:
        """Turns a failure of this code into an error that names it."""
        try:
            yield
        except Exception as error:
            if isinstance(error, (ChempromptError, *passing)):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if self.startswith(f"{frame.filename}:")] or frames
            where = f" ({own[-1].filename}, line {own[-1].lineno})"
            told = f"{type(error).__name__}: {error}"
            cause = told if isinstance(error, SyntaxError) else told + where
            raise InputError(f"{self} failed with {cause}") from error

    def __reduce__(self) -> Any:
        """A worker loads a file or a module itself. An object travels whole."""
        if not self.is_object:
            return Extension, (str(self),)
        import cloudpickle

        return _received, (cloudpickle.dumps(self.target), self.fingerprint)


def is_code(value: Any) -> bool:
    """Whether a value of `optimizer=` is meant as the user's code, and not as a strategy's name."""
    return not isinstance(value, str) or bool(re.search(r"[:<]|\.py$", value))


def require_named(found: Iterable[Any], named: Iterable[Any], source: str) -> None:
    """Refuses code that only a file asks for. `named` is what the user gave in person."""
    allowed = set(_extensions(named))
    if unnamed := [code for code in dict.fromkeys(_extensions(found)) if code not in allowed]:
        raise InputError(
            f"{source} names Python code, which would run with all your rights: "
            f"{', '.join(unnamed)}. Nothing was run.",
            fix=f"If you trust it, add: allow_code={','.join(unnamed)}",
        )


def _extensions(values: Iterable[Any]) -> Iterator[Extension]:
    """Those among some keys' values, each of which may be a list."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from _extensions(value)
            continue
        parts = [value, *value.split(",")] if type(value) is str and "," in value else [value]
        for part in parts:
            with suppress(ValueError):  # What is no extension is never run.
                yield Extension.of(part.strip() if type(part) is str else part)


def _run(path: Path) -> ModuleType:
    """A file as a module. It can import the files beside it."""
    source = read_bytes(path)
    name = f"chemprompt_extension_{fingerprint([str(path), fingerprint(source)])[:12]}"
    if name not in sys.modules:
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # Last, so that a metrics.py there hides nothing.
        _FOLDERS.add(path.parent)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
            _refuse_namesakes(path.parent)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _refuse_namesakes(folder: Path) -> None:
    """Python has one module of a name, so one optimizer would get the other's helper."""
    for own in folder.glob("*.py"):
        used = getattr(sys.modules.get(own.stem), "__file__", None)
        if used and Path(used).parent in _FOLDERS - {folder}:
            raise InputError(f"{own} is hidden by {used}.", fix="Rename one of them.")


def _import(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise InputError(
            f"There is no module {name}.", fix="Install it, or name its file: FILE.py:NAME."
        ) from None


def _received(pickled: bytes, digest: str) -> Extension:
    extension = Extension.of(pickle.loads(pickled))
    extension.__dict__["fingerprint"] = digest
    return extension
