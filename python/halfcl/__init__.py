"""Half precision for PyOpenCL: exact conversion, BLAS and tensor routines on any OpenCL device.

Device routines take `pyopencl.array.Array`s of any strides. They enqueue on the arrays' queue, after the arrays'
events, and return without waiting. Names are those of the C routines, and keywords are NumPy's. Bad input raises
`Error`, which names the argument.
"""

import typing as _typing

from . import _library
from ._conversion import *
from ._elementwise import *
from ._errors import *
from ._layers import *
from ._level1 import *
from ._matrices import *
from ._operations import *
from ._queues import *
from ._rows import *
from ._transfers import *

__version__: str = _library.text(_library.lib.halfcl_version())

# For `help`. A type checker follows the imports above instead.
if not _typing.TYPE_CHECKING:
    __all__ = [name for name in dir() if not name.startswith("_")]
