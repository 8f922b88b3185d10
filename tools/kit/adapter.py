"""Finding the GPU. Containers often have NVIDIA's driver without the files that tell Vulkan of it."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from .stages import Log, Stage, run_stage
from .unpack import searched_first

_MOUNTED_DRIVER = Path("/usr/local/nvidia")  # where Kubernetes puts it
_PROBE_SECONDS = 20
_PROBE = """
import json, pathlib, sys
from murmur_gpu.gpu.runtime.device import describe, is_software, shared_device
try:
    device = shared_device()
except Exception as error:
    sys.exit(str(error.__cause__ or error))
print(name := describe(device.adapter))
found = {"name": name, "software": is_software(device), "backend": device.adapter.info["backend_type"]}
pathlib.Path(sys.argv[1]).write_text(json.dumps(found))
"""


def attempts(environment: dict[str, str], scratch: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Environments to try, and what each is called."""
    yield "as the machine is set up", environment
    folders = _MOUNTED_DRIVER / "lib64", _MOUNTED_DRIVER / "lib"
    libraries = searched_first("LD_LIBRARY_PATH", *folders, environment=environment)

    def with_files(vulkan: Path, egl: Path) -> dict[str, str]:
        files = dict.fromkeys(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"], str(vulkan))
        return (
            environment | files | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(egl), "LD_LIBRARY_PATH": libraries}
        )

    def written(library: str, **fields: str) -> Path:
        path = scratch / f"{'vulkan' if fields else 'egl'}-{library}.json"
        path.write_text(
            json.dumps({"file_format_version": "1.0.0", "ICD": {"library_path": library, **fields}})
        )
        return path

    if (mounted := _MOUNTED_DRIVER / "share/vulkan/icd.d/nvidia_icd.json").exists():
        yield (
            f"with {mounted}",
            with_files(mounted, _MOUNTED_DRIVER / "share/glvnd/egl_vendor.d/10_nvidia.json"),
        )
    for library in ("libGLX_nvidia.so.0", "libEGL_nvidia.so.0"):  # both hold the Vulkan driver
        yield (
            f"with {library}",
            with_files(written(library, api_version="1.3.0"), written("libEGL_nvidia.so.0")),
        )


def best_adapter(
    environment: dict[str, str], scratch: Path, log: Log, seconds: float
) -> tuple[dict, dict[str, str]] | None:
    """A GPU on Vulkan, or else on OpenGL, or else a software adapter; and the environment that gives it."""
    found, tries = [], list(attempts(environment, scratch))
    for index, (name, changed) in enumerate(tries):
        answer = scratch / f"adapter-{index}.json"
        probe = Stage(f"adapter {name}", _PROBE_SECONDS, [sys.executable, "-c", _PROBE, str(answer)])
        run_stage(
            probe,
            min(probe.seconds, seconds / len(tries)),
            scratch,
            {"VK_LOADER_DEBUG": "error"} | changed,
            log,
        )
        if answer.exists():
            found.append((json.loads(answer.read_bytes()), changed))
            if not any(_drawbacks(found[-1][0])):
                break
    return min(found, key=lambda each: _drawbacks(each[0]), default=None)


def _drawbacks(adapter: dict) -> tuple[bool, bool]:
    return adapter["software"], adapter["backend"] != "Vulkan"
