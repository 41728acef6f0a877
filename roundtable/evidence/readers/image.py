"""Screenshots and photos, made ready for a model to read: upright, legible and of a known size."""

import io
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pi_heif import register_heif_opener
from PIL import Image, ImageOps, ImageSequence

from roundtable.evidence.readers.contents import Picture
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.limits import MAX_PAGES, MAX_PIXELS, MB, too_large

LONG_SIDE = 1_800  # pixels

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "HEIF")
_TALLEST = 2.5  # times its width, which leaves a phone's screenshot whole
_PNG_BYTES = MB // 2

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # checked here, with a clearer message


def read_image(draft: Draft, data: bytes) -> None:
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    image.draft("RGB", (LONG_SIDE, LONG_SIDE))  # a large JPEG is decoded at a fraction of its size
    frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]  # a fax's pages, and no animation
    for number, page in enumerate(islice((page for frame in frames for page in _pages(frame)), MAX_PAGES), 1):
        draft.scan(Picture(file=draft.name, page=number, **encoded(page) if draft.wants_scans else {}))


def encoded(image: Image.Image) -> dict[str, Any]:
    """As PNG, which keeps small print sharp, unless that is large, as it is for a photo."""
    image.thumbnail((LONG_SIDE, LONG_SIDE))
    image.save(saved := io.BytesIO(), kind := "png")
    if saved.tell() > _PNG_BYTES:
        image.save(saved := io.BytesIO(), kind := "jpeg", quality=85)
    return {"media_type": f"image/{kind}", "data": b64encode(saved.getvalue()).decode()}


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    """A long screenshot would shrink past reading, so it is cut, between lines where possible."""
    if image.width * image.height > MAX_PIXELS:
        raise too_large(f"{MAX_PIXELS // 10**6} megapixels")
    ImageOps.exif_transpose(image, in_place=True)
    image = _opaque(image)
    top, height = 0, max(LONG_SIDE, image.width * 3 // 2)
    while image.height - top > max(height, image.width * _TALLEST):
        cut = min(range(top + height, top + height * 7 // 8, -2), key=lambda row: _contrast(image, row))
        yield image.crop((0, top, image.width, cut))
        top = cut
    yield image.crop((0, top, image.width, image.height)) if top else image


def _opaque(image: Image.Image) -> Image.Image:
    """What is transparent becomes a light grey, on which both black and white letters show."""
    if not image.has_transparency_data:
        if image.mode == "RGB" and image.format != "TIFF":  # a copy of a large one takes hundreds of megabytes
            return image
        return image.point(lambda value: value / 256).convert("RGB") if "16" in image.mode else image.convert("RGB")
    image, backed = image.convert("RGBA"), Image.new("RGB", image.size, (200, 200, 200))
    backed.paste(image, mask=image)
    return backed


def _contrast(image: Image.Image, row: int) -> int:
    """How many pixels of a row differ from its commonest shade."""
    return image.width - max(image.crop((0, row, image.width, row + 1)).convert("L").histogram())
