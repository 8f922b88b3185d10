"""MURMUR_GPU, on stand-ins for a machine with two identical GPUs; and MURMUR_STORAGE."""

from types import SimpleNamespace

import pytest
import wgpu
from commands import murmur

from murmur_gpu import InputError
from murmur_gpu.gpu.runtime import device as device_module


def test_identical_gpus_are_told_apart_by_number(monkeypatch):
    kinds = [("Vulkan", "IntegratedGPU"), ("Vulkan", "DiscreteGPU"), ("OpenGL", "DiscreteGPU")]
    listed = [
        SimpleNamespace(info={"device": "Card", "backend_type": backend, "adapter_type": kind}, place=place)
        for place, (backend, kind) in enumerate([*kinds, kinds[1]])
    ]
    monkeypatch.setattr(device_module, "adapters", lambda: listed)
    monkeypatch.setattr(wgpu.gpu, "request_adapter_sync", lambda **_: listed[1])

    def chosen(number):
        monkeypatch.setenv("MURMUR_GPU", number)
        return device_module.preferred_adapter().place

    assert [chosen(number) for number in ("", "0", "1")] == [1, 1, 3]
    for number in ("2", "-1", "first"):
        with pytest.raises(InputError, match=r"has 0 for Card \(Vulkan\), 1 for Card \(Vulkan\)$"):
            chosen(number)


def test_the_first_is_there_on_any_machine():
    assert murmur("run", "--birds", 9, "--steps", 1, env={"MURMUR_GPU": "0"}).returncode == 0


def test_storage_follows_the_adapters_type_unless_it_is_named(monkeypatch):
    def textured(kind, storage):
        monkeypatch.setenv("MURMUR_STORAGE", storage)
        return device_module.keeps_textures(
            SimpleNamespace(adapter=SimpleNamespace(info={"adapter_type": kind}))
        )

    assert [textured("CPU", storage) for storage in ("", " Buffers", "textures")] == [True, False, True]
    assert [textured("DiscreteGPU", storage) for storage in ("", "buffers", "textures")] == [
        False,
        False,
        True,
    ]
    with pytest.raises(InputError, match="MURMUR_STORAGE 'bufers'; did you mean 'buffers'"):
        textured("CPU", "bufers")
