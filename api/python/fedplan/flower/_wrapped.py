"""The base of the Grids that fedplan puts around Flower's."""
from typing import Any


class WrappedGrid:
    """Passes on whatever a subclass does not define, since each release of Flower adds methods.

    A subclass that overrides a method should pass on the arguments that it does not know, too.
    """

    def __init__(self, grid: Any) -> None:
        self.__wrapped__ = grid

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        """A setting of Flower's Grid, such as `pull_interval`, must reach that Grid."""
        if name.startswith("_") or not hasattr(self.__wrapped__, name):
            object.__setattr__(self, name, value)
        else:
            setattr(self.__wrapped__, name, value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Makes `isinstance(grid, Grid)` hold."""
        return self.__wrapped__.__class__  # type: ignore[no-any-return]
