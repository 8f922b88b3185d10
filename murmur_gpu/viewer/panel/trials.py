"""Starting experiments and checks, and showing what they found."""

from pathlib import Path

from imgui_bundle import ImVec2, imgui
from PIL import Image
from wgpu.utils.imgui import ImguiWgpuBackend

from murmur_gpu.gpu.runtime.device import shared_device
from murmur_gpu.render.textures import mipmapped
from murmur_gpu.viewer import jobs
from murmur_gpu.viewer.panel.widgets import buttons, choice, explain, section
from murmur_gpu.viewer.paths import unused_path


class Trials:
    """One job at a time. It stays in `job`, with its outcome, until the user closes that."""

    def __init__(self, backend: ImguiWgpuBackend) -> None:
        self.job: jobs.Job | None = None
        self._backend = backend
        self._experiment = ""
        self._quick = True
        self._closing = False
        self._figure: tuple[imgui.ImTextureRef, float] | None = None  # and its height over its width

    def show_controls(self, seed: int) -> None:
        if not section("Experiments and checks"):
            return
        if self.job and not self.job.outcome:
            imgui.progress_bar(self.job.progress, ImVec2(-1, 0), f"{self.job.title} {self.job.progress:.0%}")
            if buttons(("Cancel", self.close, "")):
                self.close()
            return
        from murmur_gpu.experiments import EXPERIMENTS  # not before the first frame

        name = self._experiment or next(iter(EXPERIMENTS))
        self._experiment = choice("experiment", name, list(EXPERIMENTS), EXPERIMENTS[name].question) or name
        self._quick = imgui.checkbox("quick", self._quick)[1]
        explain("Smaller and fewer flocks, for a first look.")
        if start := buttons(
            (
                "Run it",
                lambda: jobs.Job(name, jobs.experiment, name, self._quick, seed, unused_path(name)),
                "On flocks of its own, with this seed. Its files go into the current folder.",
            ),
            ("Run the checks", lambda: jobs.Job("checks", jobs.checks), "As `murmur check` does."),
        ):
            self.close()
            self.job = start()

    def show_outcome(self, outcome: jobs.Outcome) -> None:
        self._closing = imgui.button("Close")
        imgui.same_line()
        imgui.text_wrapped(outcome.headline)
        if outcome.figure and not self._figure and outcome.figure.is_file():
            self._figure = self._loaded(outcome.figure)
        if self._figure:
            texture, shape = self._figure
            width = imgui.get_content_region_avail().x
            imgui.image(texture, ImVec2(width, width * shape))
        if outcome.rows and imgui.begin_table("found", 2, imgui.TableFlags_.row_bg):
            imgui.table_setup_column("what", imgui.TableColumnFlags_.width_stretch, 2.0)
            imgui.table_setup_column("value", imgui.TableColumnFlags_.width_stretch, 1.0)
            for row in outcome.rows:
                for cell in row:
                    imgui.table_next_column()
                    imgui.text_wrapped(cell)
            imgui.end_table()

    def update(self) -> None:
        """Before a frame is laid out, so that no texture goes while the frame still names it."""
        if self._closing:
            self.close()
        if self.job:
            self.job.poll()

    def close(self) -> None:
        if self.job:
            self.job.stop()
        if self._figure:
            self._backend.unregister_texture(self._figure[0])
        self.job, self._figure, self._closing = None, None, False

    def _loaded(self, path: Path) -> tuple[imgui.ImTextureRef, float]:
        with Image.open(path) as figure:
            texels = figure.convert("RGBA").resize((2048, 1024), Image.Resampling.LANCZOS)
        texture = mipmapped(shared_device(), [texels], "rgba8unorm-srgb").texture
        view = texture.create_view(dimension="2d", array_layer_count=1)
        return self._backend.register_texture(view), figure.height / figure.width
