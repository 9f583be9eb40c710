"""Functional data analysis and kernel methods. Importing this loads no UI library."""

import lazy_loader as _lazy_loader

from explorer.stats import kernels as kernels

__getattr__, __dir__, _names = _lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if not name.startswith("_")]
