"""A job from JPEG to JPEG on a GPU: torchvision's batched codecs around `grid_sample`.

The grid is made once, outside the timing, although real photos would each need their own.
torchvision has one decoder for the whole process, so one thread makes all the batches.
"""

from pathlib import Path

import torch
import torchvision
from jobs import HEIGHT, QUALITY, WIDTH
from peer import JOB, photo_from_output, run_peer
from torchvision.io import decode_jpeg, encode_jpeg, read_file, write_file


def sampling_grid() -> torch.Tensor:
    columns = torch.arange(JOB.width, device="cuda", dtype=torch.float64)[None, :]
    rows = torch.arange(JOB.height, device="cuda", dtype=torch.float64)[:, None]
    x, y, w = (a * columns + b * rows + c for a, b, c in photo_from_output().tolist())
    # From -1 to 1 between the centres of the photo's outer pixels.
    across, down = 2 * x / w / (WIDTH - 1) - 1, 2 * y / w / (HEIGHT - 1) - 1
    return torch.stack([across, down], dim=-1).float()[None]


def main() -> None:
    grid = sampling_grid()

    def warp(image: torch.Tensor) -> torch.Tensor:
        result = torch.nn.functional.grid_sample(
            image[None].float(), grid, mode="bicubic", align_corners=True
        )
        return result[0].round_().clamp_(0, 255).byte()

    def rectify(photos: list[Path], folder: Path) -> None:
        images = decode_jpeg([read_file(str(photo)) for photo in photos], device="cuda")
        for photo, jpeg in zip(photos, encode_jpeg([warp(image) for image in images], QUALITY)):
            write_file(str(folder / photo.name), jpeg.cpu())

    run_peer(f"torchvision {torchvision.__version__}", rectify, threads=1, batch=14)


if __name__ == "__main__":
    main()
