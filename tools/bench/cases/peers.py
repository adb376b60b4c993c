"""Usage: peers.py triton|kernel_tuner spin|sweep

Does with a peer, at its defaults, what spin.yaml or sweep.yaml does with klab.
"""

import statistics
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

SPIN = (Path(__file__).parent / "spin.cu").read_text()
ADD = """
__global__ void add(long long n, const float* a, const float* b, float* c) {
  const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
"""
BLOCKS = [32, 64, 128, 256, 512, 1024]


def with_triton(
    name: str, code: str, threads: int, blocks: list[int], args: list[Any], answer: Any
) -> list[float]:
    import cupy
    from triton.testing import do_bench

    kernel = cupy.RawKernel('extern "C" {' + code + "}", name)
    on_gpu = tuple(cupy.asarray(arg) if arg.ndim else arg for arg in args)
    times = []
    for block in blocks:
        launch = partial(kernel, (-(-threads // block),), (block,), on_gpu)
        times.append(1000 * do_bench(launch, return_mode="median"))
    np.testing.assert_array_equal(on_gpu[-1].get(), answer)
    return times


def with_kernel_tuner(
    name: str, code: str, threads: int, blocks: list[int], args: list[Any], answer: Any
) -> list[float]:
    from kernel_tuner import tune_kernel

    answers = [None] * (len(args) - 1) + [answer]
    results, _ = tune_kernel(
        name, code, threads, args, {"block_size_x": blocks}, answer=answers, lang="cupy", quiet=True
    )
    return [1000 * statistics.median(result["times"]) for result in results]


def main(peer: str, task: str) -> None:
    measure = with_triton if peer == "triton" else with_kernel_tuner
    times = []
    if task == "spin":
        for us in (2, 10, 100):
            spin_args = [np.int64(1000 * us), np.ones(1, np.int32)]
            times += measure("spin", SPIN, 1, [1], spin_args, np.zeros(1, np.int32))
    else:
        for n in (2**power for power in range(10, 27, 4)):
            a, b = np.random.default_rng(1).random((2, n), np.float32)
            times += measure("add", ADD, n, BLOCKS, [np.int64(n), a, b, np.zeros_like(a)], a + b)
    print(*(f"{time:.2f}" for time in times))


if __name__ == "__main__":
    main(*sys.argv[1:])
