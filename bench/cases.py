"""The benchmark's cases, and their files."""

import gzip
import struct
from dataclasses import dataclass
from pathlib import Path

EPSILON = 0.001
PIXELS = 28 * 28


@dataclass(frozen=True)
class Case:
    """A Gaussian SVM at tolerance 0.001, with no scaling but pixels / 255."""

    name: str
    rows: int
    columns: int
    rate: float
    cost: float
    regression: bool = False

    @property
    def images(self) -> bool:
        return self.name.startswith("fashion")


CASES = {
    case.name: case
    for case in (
        Case("heart_scale", 270, 13, 1 / 13, 1),
        Case("elevators", 13279, 18, 0.5, 1, regression=True),
        Case("pol", 12000, 26, 1, 1, regression=True),
        Case("kin40k", 32000, 8, 1, 1, regression=True),
        Case("letter", 16000, 16, 1, 10),
        Case("fashion20k", 20000, PIXELS, 0.02, 10),
        Case("fashion60k", 60000, PIXELS, 0.02, 10),
    )
}


def prepare(case: Case, data: Path, fashion: Path, work: Path) -> None:
    """Write work/train and work/test as LIBSVM text, and images as IDX too."""
    if case.images:
        _prepare_images(fashion / "train", case.rows, work / "train")
        _prepare_images(fashion / "t10k", 10000, work / "test")
        return
    for part in ("train", "test"):
        plain = data / "bench" / case.name
        if plain.exists():
            text = plain.read_bytes()
        else:
            text = gzip.decompress(Path(f"{plain}.{part}.gz").read_bytes())
        (work / part).write_bytes(text)


def _prepare_images(source: Path, rows: int, path: Path) -> None:
    pairs = [str(level / 255) for level in range(256)]
    with (
        gzip.open(f"{source}-images-idx3-ubyte.gz") as images,
        gzip.open(f"{source}-labels-idx1-ubyte.gz") as labels,
        path.with_suffix(".images").open("wb") as images_out,
        path.with_suffix(".labels").open("wb") as labels_out,
        path.open("w") as text,
    ):
        images.seek(16)
        labels.seek(8)
        images_out.write(struct.pack(">4I", 0x803, rows, 28, 28))
        labels_out.write(struct.pack(">2I", 0x801, rows))
        for label in labels.read(rows):
            image = images.read(PIXELS)
            images_out.write(image)
            labels_out.write(bytes([label]))
            entries = (f"{j}:{pairs[v]}" for j, v in enumerate(image, 1) if v)
            print(label, *entries, file=text)
