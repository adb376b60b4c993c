"""PyTorch, Triton and CuPy variants on a GPU, defined here as they would be in a notebook."""

import os
import re
import sys
from typing import Any

import klab
import pytest

if "cuda:0" not in klab.run_command("devices"):
    assert os.environ.get("KLAB_REQUIRE_GPU") != "1", "no GPU is usable"
    pytest.skip("needs a GPU", allow_module_level=True)

cloudpickle, cupy, torch, triton, tl = map(
    pytest.importorskip, ["cloudpickle", "cupy", "torch", "triton", "triton.language"]
)
cloudpickle.register_pickle_by_value(sys.modules[__name__])


constexpr = tl.constexpr  # a global that only an annotation uses


@triton.jit  # type: ignore[untyped-decorator]
def add_kernel(a, b, c, n, block: constexpr):  # type: ignore[no-untyped-def, valid-type]
    index = tl.program_id(0) * block + tl.arange(0, block)
    mask = index < n
    tl.store(c + index, tl.load(a + index, mask=mask) + tl.load(b + index, mask=mask), mask=mask)


configs = [triton.Config({"block": block}) for block in (256, 1024)]
autotuned_kernel = triton.autotune(configs, key=["n"])(add_kernel)


def launch_add(a: Any, b: Any, c: Any, n: int, tile: int = 1024) -> Any:
    add_kernel[(triton.cdiv(n, tile),)](a, b, c, n, tile)
    return c


def add_on_side_stream(a: Any, b: Any, c: Any) -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.add(a, b, out=c)


def make_variants(**functions: Any) -> list[dict[str, Any]]:
    return [{"name": name, "function": function} for name, function in functions.items()]


def test_one_experiment_verifies_and_ranks_all_kinds() -> None:
    right_variants = make_variants(
        triton=launch_add,
        returned=lambda a, b, n: launch_add(a, b, torch.empty_like(a), n),
        autotuned=lambda a, b, c, n: autotuned_kernel[lambda m: (-(-n // m["block"]),)](a, b, c, n),
        eager=lambda a, b: a + b,
        compiled=torch.compile(lambda a, b: a + b, dynamic=False),
        cupy=lambda a, b: cupy.add(a, b),
        side_stream=add_on_side_stream,
    )
    faulty_variants = make_variants(
        stale=lambda a, b, n: launch_add(a, b, torch.empty_like(a), n - 1),
        short=lambda a, b, c, n: launch_add(a, b, c, n - 1),
        on_host=lambda a, b: (a + b).cpu(),
        invalid_tile=lambda a, b, c, n: launch_add(a, b, c, n, 1000),
        overrun=lambda a, b, c, n: launch_add(a, b, c, n + 1),
    )
    variants = ["naive", *right_variants, *faulty_variants]
    experiment = {"problem": "vector_add", "variants": variants, "sizes": {"n": 2**22 + 1}}
    frame = klab.run(experiment | {"baseline": "eager"}, device="cuda").set_index("variant")
    right = frame[: 1 + len(right_variants)]
    assert set(right.status) == {"pass"}, right.message.to_dict()
    assert set(right.timer) == {"events"}
    assert (right.speedup > 0).all()
    for name, pattern in {
        "stale": r"wrong: .*c\[4194304\]",
        "short": r"wrong: c\[4194304\] never written",
        "on_host": "wrong: the returned c is not on the GPU",
        "invalid_tile": "build_error: CompilationError: .*power of 2",
        "overrun": r"wrong: .*c\[4194305\]",
    }.items():
        assert re.match(pattern, f"{frame.status[name]}: {frame.message[name]}")


def test_a_setting_of_one_variant_does_not_reach_the_next() -> None:
    def use_tf32(a: Any, b: Any) -> Any:
        torch.backends.cuda.matmul.allow_tf32 = True
        return a @ b

    variants = make_variants(tf32=use_tf32, exact=lambda a, b: a @ b)
    experiment = {"problem": "sgemm", "variants": variants, "sizes": {"m": 512, "n": 512, "k": 64}}
    frame = klab.run(experiment, device="cuda")
    assert frame.max_error[0] > 10 * frame.max_error[1]
    assert frame.status[1] == "pass"


def test_a_search_finds_a_triton_tile() -> None:
    variants = make_variants(triton=launch_add)
    experiment = {"problem": "vector_add", "variants": variants, "sizes": {"n": 2**24}}
    frame = klab.tune(experiment | {"params": {"tile": [1, 1024]}}, device="cuda")
    assert list(frame.status) == ["pass", "pass"]
    assert list(frame[frame["flags"].str.contains("winner")].tile) == [1024]


def test_counters_cover_a_library_and_an_illegal_access_costs_one_row() -> None:
    def write_far(a: Any, c: Any) -> None:
        cupy.ElementwiseKernel("T a", "T c", "(&c)[1LL << 40] = a")(a, c)

    variants = make_variants(illegal=write_far, triton=launch_add)
    experiment = {"problem": "vector_add", "variants": variants, "sizes": {"n": 2**20}}
    frame = klab.run(experiment | {"metrics": "memory"}, device="cuda")
    assert list(frame.status) == ["crash", "pass"]
    assert "illegal" in frame.message[0]
    if "load_sectors_per_request" not in frame or frame.load_sectors_per_request.isna().all():
        pytest.skip("needs permission to read the hardware counters")
    assert frame.load_sectors_per_request[1] == 16


def test_racecheck_covers_a_python_variant() -> None:
    def add_racily(a: Any, b: Any, c: Any) -> None:
        code = "__shared__ volatile int last; last = threadIdx.x; c = a + b"
        cupy.ElementwiseKernel("T a, T b", "T c", code)(a, b, c)

    variants = make_variants(racy=add_racily, right=lambda a, b, c: cupy.add(a, b, out=c))
    experiment = {"problem": "vector_add", "variants": variants, "sizes": {"n": 1000}}
    frame = klab.check(experiment | {"where": "n == 1000"}, device="cuda")
    assert list(frame.status) == ["wrong", "pass"], frame.message.to_dict()
    assert "race" in frame.message[0].lower()
