"""Asking for "cuda" where it cannot be had, with a stand-in for CuPy in each sorry state."""

from types import SimpleNamespace

import pytest

import minitorch
from minitorch.backends import gpu


class CUDARuntimeError(RuntimeError):
    status = property(lambda self: self.args[0])


def cupy_with(status, driver):
    def count():
        raise CUDARuntimeError(status)

    runtime = SimpleNamespace(
        getDeviceCount=count, driverGetVersion=lambda: driver, CUDARuntimeError=CUDARuntimeError
    )
    return SimpleNamespace(cuda=SimpleNamespace(runtime=runtime))


@pytest.mark.parametrize(
    ("found", "advice"),
    [
        (ModuleNotFoundError(name="cupy"), "not installed. Install it with pip install"),
        (ImportError("libcudart.so.12"), r"cannot be imported: libcudart\.so\.12\. Uninstall"),
        (cupy_with(35, 0), "no NVIDIA driver"),
        (cupy_with(35, 11080), r"for CUDA 11\.8, is too old"),
        (cupy_with(100, 13000), "sees no GPU"),
        (cupy_with(999, 13000), "did not start: 999"),
    ],
)
def test_the_error_says_what_to_do(monkeypatch, found, advice):
    def import_module(name):
        if isinstance(found, Exception):
            raise found
        return found

    monkeypatch.setattr(gpu, "importlib", SimpleNamespace(import_module=import_module))
    monkeypatch.setattr(gpu, "_look_for_a_gpu", gpu._look_for_a_gpu.__wrapped__)
    assert not minitorch.cuda.is_available() and minitorch.cuda.device_count() == 0
    for action in (
        minitorch.ones(1).cuda,
        minitorch.nn.Linear(1, 1).cuda,
        minitorch.cuda.synchronize,
    ):
        with pytest.raises(RuntimeError, match=f"{advice}.*cuda.simulate"):
            action()

    with minitorch.cuda.simulate():
        x = minitorch.ones(1, device="cuda", requires_grad=True)
    (2 * x).backward()  # a simulated tensor outlives its simulation
    assert x.grad.tolist() == [2] and not minitorch.cuda.is_available()
