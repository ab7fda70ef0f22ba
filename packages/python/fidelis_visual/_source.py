"""What can be compared, and how it is sent."""

import base64
import io
import os
from typing import IO, Any, Protocol, runtime_checkable


@runtime_checkable
class Picture(Protocol):
    """A PIL picture. Pillow is no dependency."""

    @property
    def mode(self) -> str: ...
    def convert(self, mode: str, /) -> "Picture": ...
    def getextrema(self) -> Any: ...
    def point(self, scale: Any, /) -> "Picture": ...
    def getexif(self) -> Any: ...
    def save(self, file: IO[bytes], /, format: str, **options: Any) -> None: ...


Source = str | os.PathLike[str] | bytes | bytearray | memoryview | Picture
"""A path, a URL, the content of a file, or a PIL picture."""

_PNG_MODES = {"1", "L", "LA", "I;16", "P", "RGB", "RGBA"}


def _for_png(picture: Picture) -> Picture:
    """Pillow's own conversion clips deep greys at 255, which would make different pictures the same."""
    if picture.mode in _PNG_MODES:
        return picture
    if picture.mode != "F" and not picture.mode.startswith("I"):
        return picture.convert("RGBA")
    deep = picture if picture.mode == "F" else picture.convert("I")
    darkest, lightest = deep.getextrema()
    if not 0 <= darkest <= lightest <= 65535:
        raise ValueError(f"a picture of mode {picture.mode} must have values from 0 to 65535; scale it")
    if picture.mode == "F" and lightest <= 1:
        return deep.point(lambda value: value * 255).convert("L")
    if picture.mode in ("F", "I") and lightest <= 255:
        return deep.convert("L")
    return deep.convert("I").convert("I;16")


def encode(source: Source) -> str | dict[str, str]:
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        name.encode()  # JSON cannot carry a name that is not Unicode.
        return name
    if isinstance(source, bytes | bytearray | memoryview):
        return {"base64": base64.b64encode(source).decode()}
    if isinstance(source, Picture):
        file, picture = io.BytesIO(), _for_png(source)
        picture.save(file, format="PNG", compress_level=1, exif=source.getexif())
        return encode(file.getvalue())
    raise TypeError(f"a source is a path, a URL, bytes or a PIL picture, and not {type(source).__name__}")
