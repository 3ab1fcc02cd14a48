"""A photo job as an OpenCV user would script it, on every core."""

from pathlib import Path

import cv2
from jobs import QUALITY
from peer import CORES, JOB, output_name, photo_from_output, run_peer

HOMOGRAPHY = photo_from_output()
SETTINGS = {
    ".jpg": [cv2.IMWRITE_JPEG_QUALITY, QUALITY],
    ".tif": [cv2.IMWRITE_TIFF_COMPRESSION, 8],  # Deflate.
}


def rectify(photos: list[Path], folder: Path) -> None:
    for photo in photos:
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        image = cv2.imread(str(photo), cv2.IMREAD_UNCHANGED)
        result = cv2.warpPerspective(image, HOMOGRAPHY, (JOB.width, JOB.height), flags=flags)
        cv2.imwrite(output_name(photo, folder), result, SETTINGS[JOB.output_suffix])


if __name__ == "__main__":
    # OpenCV releases the interpreter's lock. One photo a thread also runs its codecs in parallel.
    cv2.setNumThreads(1)
    run_peer(f"OpenCV {cv2.__version__}", rectify, CORES)
