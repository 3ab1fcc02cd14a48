"""The photo jobs by which speed is measured. `recto bench` has the same ones."""

from dataclasses import dataclass

Corners = list[tuple[float, float]]

WIDTH, HEIGHT, QUALITY = 6000, 4000, 92
# Where an output's corners lie in the photo, clockwise from the top left.
FRONTAL: Corners = [(200, 260), (5775, 86), (5880, 3810), (394, 3720)]
WHOLE: Corners = [(10, 10), (5990, 10), (5990, 3990), (10, 3990)]
OBLIQUE: Corners = [(200, 150), (5775, 1200), (5800, 2800), (250, 3850)]


@dataclass
class Job:
    title: str
    photo_suffix: str
    output_suffix: str
    width: int
    height: int
    corners: Corners


VIEWS = {
    "same": ("same size", WIDTH, HEIGHT, FRONTAL),
    "0.7": ("scale 0.7", 4186, 2786, WHOLE),
    "0.3": ("scale 0.3", 1794, 1194, WHOLE),
    "oblique": ("oblique", 4800, 2400, OBLIQUE),
}
FILES = {
    "jpeg": ("JPEG to JPEG", ".jpg", ".jpg", list(VIEWS)),
    "tiff": ("JPEG to TIFF", ".jpg", ".tif", list(VIEWS)),
    "deep": ("16-bit TIFF", ".tif", ".tif", ["same", "0.7"]),
}
JOBS = {
    f"{kind}-{view}": Job(f"{title}, {VIEWS[view][0]}", photo, output, *VIEWS[view][1:])
    for kind, (title, photo, output, views) in FILES.items()
    for view in views
}
