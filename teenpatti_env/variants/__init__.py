"""The variants. Each module here that defines `VARIANT` is one; nothing else needs to list it."""

from importlib import import_module
from pkgutil import iter_modules

from .variant import Variant


def _find() -> dict[str, Variant]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    found = sorted((m.VARIANT for m in modules if hasattr(m, "VARIANT")), key=lambda v: v.number)
    if len({v.number for v in found}) + len({v.name for v in found}) != 2 * len(found):
        raise ImportError("two variants share a name or a number")
    return {variant.name: variant for variant in found}


VARIANTS = _find()
