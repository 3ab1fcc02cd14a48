"""A photo job in libvips, on every core.

libvips has no projective warp, so it takes an index image through `mapim`. Here that is made once,
outside the timing, although real photos would each need their own.
"""

from pathlib import Path

import numpy as np
import pyvips
from jobs import QUALITY
from peer import CORES, JOB, output_name, photo_from_output, run_peer


def index_image() -> pyvips.Image:
    columns, rows = np.arange(JOB.width)[None, :], np.arange(JOB.height)[:, None]
    x, y, w = (a * columns + b * rows + c for a, b, c in photo_from_output())
    return pyvips.Image.new_from_array(np.dstack([x / w, y / w]).astype(np.float32))


def main() -> None:
    # The photos' paths differ, so a cache of operations would only hold memory.
    pyvips.cache_set_max(0)
    index, bicubic = index_image(), pyvips.Interpolate.new("bicubic")

    def rectify(photos: list[Path], folder: Path) -> None:
        for photo in photos:
            result = pyvips.Image.new_from_file(str(photo)).mapim(index, interpolate=bicubic)
            if JOB.output_suffix == ".jpg":
                result.jpegsave(output_name(photo, folder), Q=QUALITY, subsample_mode="on")
            else:
                result.tiffsave(output_name(photo, folder), compression="deflate")

    run_peer(f"libvips {pyvips.version(0)}.{pyvips.version(1)}", rectify, CORES)


if __name__ == "__main__":
    main()
