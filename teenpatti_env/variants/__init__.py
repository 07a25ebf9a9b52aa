"""The variants. Each module here that defines `VARIANT` is one; nothing else needs to list it."""

from importlib import import_module
from pkgutil import iter_modules

from .variant import Variant


def _find() -> dict[str, Variant]:
    found: dict[str, Variant] = {}
    for file in iter_modules(__path__):
        module = import_module(f"{__name__}.{file.name}")
        if not hasattr(module, "VARIANT"):
            continue
        if not isinstance(variant := module.VARIANT, Variant):
            raise ImportError(f"VARIANT in {file.name}.py must be a Variant, not {variant!r}")
        for other in found.values():
            if other.name == variant.name or other.number == variant.number:
                raise ImportError(
                    f"variants {other.name!r} ({other.number}) and {variant.name!r}"
                    f" ({variant.number}, in {file.name}.py) share a name or a number"
                )
        found[variant.name] = variant
    return dict(sorted(found.items(), key=lambda item: item[1].number))


VARIANTS = _find()
