"""Loops that the host's speed bounds, for record.py. The first three are those of ../held_out."""
import pathlib
import runpy

import torch
from torch import nn

held_out = runpy.run_path(str(pathlib.Path(__file__).parent.parent / "held_out" / "loops.py"))
uploader, downloader, STAGES = (held_out[name] for name in ("uploader", "downloader", "STAGES"))


def tokens(changes: set[str]):
    model = nn.Sequential(nn.Linear(256, 512), nn.SiLU(), nn.Linear(512, 256), nn.LayerNorm(256)).cuda()
    upload, download = uploader((16, 256), 30, changes), downloader((16, 256), 30, changes)

    @torch.no_grad()
    def run() -> None:
        for i in range(30):
            download(i, model(upload(i)))

    return run


def patches(changes: set[str]):
    upload, total = uploader((3, 256, 256), 30, changes), torch.zeros(3, device="cuda")

    def run() -> None:
        for i in range(30):
            total.add_((upload(i) - 0.5).square().mean((1, 2)))

    return run


def particles(changes: set[str]):
    position, speed = torch.randn(1 << 16, device="cuda"), torch.zeros(1 << 16, device="cuda")
    download = downloader((1 << 16,), 30, changes)

    def run() -> None:
        for i in range(30):
            speed.sub_(position.sin(), alpha=0.01)
            position.add_(speed, alpha=0.01)
            download(i, position)

    return run


WORKLOADS = {name: held_out["WORKLOADS"][name] for name in ("small_uploads", "solver", "stencil")} | {
    "tokens": (tokens, False, STAGES),
    "patches": (patches, False, STAGES),
    "particles": (particles, False, STAGES[:2]),
}
