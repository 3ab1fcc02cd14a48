"""Writes the photos and the job files for `photo_job.py`."""

import os
import subprocess
from pathlib import Path

from jobs import HEIGHT, QUALITY, WIDTH, Job


def write_jpeg(recto: Path, real_photos: list[Path], folder: Path) -> None:
    """24 MP at quality 95: real photos laid side by side, or else the generated one."""
    subprocess.run([recto, "example", "speed", folder], check=True, capture_output=True)
    jpeg = folder / "photos/01.jpg"
    if real_photos:
        from PIL import Image

        whole, count, top = Image.new("RGB", (WIDTH, HEIGHT)), 0, 0
        while top < HEIGHT:
            left, row_height = 0, HEIGHT
            while left < WIDTH:
                with Image.open(real_photos[count % len(real_photos)]) as photo:
                    whole.paste(photo, (left, top))
                    left, row_height = left + photo.width, min(row_height, photo.height)
                count += 1
            top += row_height
        whole.save(jpeg, quality=95, subsampling="4:2:2")


def write_deep_tiff(jpeg: Path, tiff: Path) -> None:
    """Uncompressed, and with noise in its low bytes, as a scanner's file is."""
    import cv2
    import numpy as np

    high = cv2.imread(str(jpeg)).astype(np.uint16) << 8
    low = np.random.default_rng(1).integers(0, 256, high.shape, np.uint16)
    cv2.imwrite(str(tiff), high | low, [cv2.IMWRITE_TIFF_COMPRESSION, 1])


def write_job(example: Path, job: Job, folder: Path, count: int) -> list[Path]:
    """A variant of the speed example, on links to one photo."""
    photo = example / f"photos/01{job.photo_suffix}"
    if not photo.exists():
        write_deep_tiff(photo.with_suffix(".jpg"), photo)
    (folder / "photos").mkdir(parents=True)
    photos = [folder / f"photos/{number:04}{photo.suffix}" for number in range(count)]
    marks = ["photo,id,x,y"]
    for link in photos:
        os.link(photo, link)
        marks += [f"{link.name},{point},{x},{y}" for point, (x, y) in enumerate(job.corners, 1)]
    (folder / "marks.csv").write_text("\n".join(marks) + "\n")
    right, top = job.width / 1000, job.height / 1000
    points = f"id,X,Y,Z\n1,0,0,{top}\n2,{right},0,{top}\n3,{right},0,0\n4,0,0,0\n"
    (folder / "points.csv").write_text(points)
    text = (example / "job.toml").read_text()
    if job.output_suffix == ".tif":
        text = text.replace(f'format = "jpeg"\nquality = {QUALITY}', 'format = "tiff"')
    (folder / "job.toml").write_text(text)
    return photos
