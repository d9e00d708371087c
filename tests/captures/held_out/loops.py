"""PyTorch loops that nothing is fitted to, for record.py. Each change is made as a user would make it."""
import time
from typing import Callable

import torch
from torch import nn

Run = Callable[[], None]
STAGES = ["pin", "pin no-waits", "pin no-waits upload-stream"]


def host_memory(shape: tuple[int, ...], count: int, changes: set[str]) -> list[torch.Tensor]:
    tensors = [torch.randn(shape) for _ in range(count)]
    return [tensor.pin_memory() for tensor in tensors] if "pin" in changes else tensors


def uploader(shape: tuple[int, ...], count: int, changes: set[str], side: torch.cuda.Stream | None = None) -> Callable[[int], torch.Tensor]:
    batches = host_memory(shape, count, changes)
    targets = [torch.empty(shape, device="cuda") for _ in range(count)]
    side = side or torch.cuda.Stream()

    def upload(i: int) -> torch.Tensor:
        if "upload-stream" not in changes:
            return targets[i].copy_(batches[i], non_blocking="no-waits" in changes)
        with torch.cuda.stream(side):
            targets[i].copy_(batches[i], non_blocking="no-waits" in changes)
        torch.cuda.current_stream().wait_stream(side)
        return targets[i]

    return upload


def downloader(shape: tuple[int, ...], count: int, changes: set[str]) -> Callable[[int, torch.Tensor], None]:
    results = host_memory(shape, count, changes)
    return lambda i, x: results[i].copy_(x, non_blocking="no-waits" in changes)


def launched(step: Run, changes: set[str]) -> Run:
    if "graph" not in changes:
        return step
    step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def spin(cycles: int, changes: set[str]) -> None:
    factors = [float(change.split("=")[1]) for change in changes if change.startswith("scale:spin")]
    torch.cuda._sleep(int(cycles * (factors[0] if factors else 1)))


def busy(microseconds: int) -> None:
    end = time.perf_counter() + microseconds / 1e6
    while time.perf_counter() < end:
        pass


def inference(changes: set[str]) -> Run:
    layers = [nn.Conv2d(3, 32, 3, 2), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU(), nn.Conv2d(64, 64, 3, 2), nn.ReLU()]
    model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 1000)).cuda()
    upload, download = uploader((64, 3, 224, 224), 8, changes), downloader((64, 1000), 8, changes)

    @torch.no_grad()
    def run() -> None:
        for i in range(8):
            download(i, model(upload(i)))

    return run


def small_uploads(changes: set[str]) -> Run:
    side = torch.cuda.Stream()
    small, medium = uploader((4096,), 40, changes, side), uploader((256, 1024), 40, changes, side)
    weight = torch.randn(1024, 8192, device="cuda")

    def run() -> None:
        for i in range(40):
            bias, x = small(i), medium(i)
            (x @ weight)[:, :4096].add(bias).relu_()

    return run


def frames(changes: set[str]) -> Run:
    x, download = torch.randn(2048, 2048, device="cuda") / 45, downloader((2048, 2048), 10, changes)

    def run() -> None:
        for i in range(10):
            download(i, (x @ x).sin_() @ x)

    return run


def recurrent(changes: set[str]) -> Run:
    cell, inputs = nn.GRUCell(512, 512).cuda(), torch.randn(40, 64, 512, device="cuda")

    @torch.no_grad()
    def step() -> None:
        state = torch.zeros(64, 512, device="cuda")
        for x in inputs:
            state = cell(x, state).tanh()

    return launched(step, changes)


def preparing(changes: set[str]) -> Run:
    x = torch.randn(2560, 2560, device="cuda") / 50

    def run() -> None:
        for _ in range(15):
            busy(500)
            (x @ x).relu_()
            spin(400_000, changes)
            if "no-waits" not in changes:
                torch.cuda.synchronize()

    return run


def three_branches(changes: set[str]) -> Run:
    streams, x = [torch.cuda.Stream() for _ in range(3)], torch.randn(1 << 23, device="cuda")

    def step() -> None:
        main = torch.cuda.current_stream()
        for _ in range(6):
            x.neg_()
            for index, stream in enumerate(streams):
                stream.wait_stream(main)
                with torch.cuda.stream(stream):
                    if index == 1:
                        for _ in range(40):
                            x.add_(1)
                    else:
                        spin(600_000 * (index + 1), changes)
            for stream in streams:
                main.wait_stream(stream)

    return launched(step, changes)


def pipeline(changes: set[str]) -> Run:
    producer, consumer, x = torch.cuda.Stream(), torch.cuda.Stream(), torch.randn(1 << 25, device="cuda")

    def run() -> None:
        for _ in range(12):
            with torch.cuda.stream(producer):
                spin(800_000, changes)
            consumer.wait_stream(producer)
            with torch.cuda.stream(consumer):
                for _ in range(7):
                    x.mul_(1.0)

    return run


def transformer(changes: set[str]) -> Run:
    model = nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    upload, download = uploader((64, 256, 512), 5, changes), downloader((1,), 5, changes)

    def run() -> None:
        for i in range(5):
            optimizer.zero_grad()
            loss = model(upload(i)).square().mean()
            loss.backward()
            optimizer.step()
            download(i, loss.detach())

    return run


def round_trip(changes: set[str]) -> Run:
    upload, download = uploader((2048, 1024), 12, changes), downloader((2048, 1024), 12, changes)
    weight = torch.randn(1024, 1024, device="cuda") / 32

    def run() -> None:
        for i in range(12):
            x = upload(i)
            for _ in range(4):
                x = (x @ weight).tanh_()
            download(i, x)

    return run


def solver(changes: set[str]) -> Run:
    matrix, start = torch.randn(8192, 8192, device="cuda") / 90, torch.randn(8192, device="cuda")
    download = downloader((1,), 50, changes)

    def run() -> None:
        x = start
        for i in range(50):
            y = matrix @ x
            norm = y.norm()
            x = y / norm
            download(i, norm)

    return run


def decoding(changes: set[str]) -> Run:
    blocks = [[nn.LayerNorm(1024), nn.Linear(1024, 4096), nn.GELU(), nn.Linear(4096, 1024)] for _ in range(6)]
    model = nn.Sequential(*sum(blocks, [])).cuda().half()
    token = torch.randn(8, 1024, device="cuda").half()

    @torch.no_grad()
    def step() -> None:
        x = token
        for _ in range(8):
            x = model(x).softmax(-1)

    return launched(step, changes)


def stencil(changes: set[str]) -> Run:
    grid = torch.randn(2048, 2048, device="cuda")

    def step() -> None:
        for _ in range(40):
            grid[1:-1] = (grid[2:] + grid[:-2]) * 0.5
            spin(20_000, changes)

    return launched(step, changes)


def double_buffer(changes: set[str]) -> Run:
    side, x = torch.cuda.Stream(), torch.randn(1 << 24, device="cuda")
    source, target = torch.randn(1 << 23).pin_memory(), torch.empty(1 << 23, device="cuda")

    def run() -> None:
        main = torch.cuda.current_stream()
        for _ in range(10):
            side.wait_stream(main)
            with torch.cuda.stream(side):
                target.copy_(source, non_blocking=True)
            spin(2_000_000, changes)
            main.wait_stream(side)
            for _ in range(4):
                x.add_(1)

    return run


def two_queues(changes: set[str]) -> Run:
    left, right, x = torch.cuda.Stream(), torch.cuda.Stream(), torch.randn(1 << 25, device="cuda")

    def run() -> None:
        for _ in range(10):
            with torch.cuda.stream(left):
                spin(2_000_000, changes)
            with torch.cuda.stream(right):
                for _ in range(6):
                    x.add_(1)
            if "no-waits" not in changes:
                left.synchronize()
                right.synchronize()
            busy(200)

    return run


WORKLOADS = {
    "inference": (inference, False, [*STAGES, "no-waits", "upload-stream"]),
    "small_uploads": (small_uploads, False, [*STAGES, "no-waits"]),
    "frames": (frames, False, STAGES[:2]),
    "recurrent": (recurrent, False, ["graph"]),
    "preparing": (preparing, False, ["no-waits", "scale:spin=3"]),
    "three_branches": (three_branches, False, ["scale:spin=0.5", "scale:spin=2", "graph"]),
    "pipeline": (pipeline, False, ["scale:spin=0.25", "scale:spin=3"]),
    "transformer": (transformer, False, [*STAGES, "no-waits"]),
    "round_trip": (round_trip, False, STAGES),
    "solver": (solver, False, ["pin", "pin no-waits"]),
    "decoding": (decoding, False, ["graph"]),
    "stencil": (stencil, False, ["graph", "scale:spin=4"]),
    "double_buffer": (double_buffer, False, ["scale:spin=0.25", "scale:spin=2"]),
    "two_queues": (two_queues, False, ["scale:spin=0.25", "no-waits"]),
}
