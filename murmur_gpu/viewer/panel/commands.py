"""The left-hand window: the flock, the picture and the parameters."""

import functools
from collections.abc import Callable
from dataclasses import replace

from imgui_bundle import imgui

from murmur_gpu.errors import InputError
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.models.scene import SETTINGS
from murmur_gpu.render import QUALITIES
from murmur_gpu.render.look import GLYPHS, least_scale
from murmur_gpu.viewer import staging
from murmur_gpu.viewer.app_state import AppState
from murmur_gpu.viewer.panel.sliders import Sliders
from murmur_gpu.viewer.panel.widgets import buttons, choice, explain, section, typed_number
from murmur_gpu.viewer.rig import CAMERAS
from murmur_gpu.viewer.scales import LONGEST_TRAIL

_AUTOMATIC = "automatic"


class Commands:
    """What the user asks for is put on `asked`, to be done once the frame's widgets are all laid out."""

    def __init__(self, app: AppState, asked: list[Callable[[], object]]) -> None:
        self._app, self._asked = app, asked
        self._sliders = Sliders()

    def show(self) -> None:
        replaying = self._app.controller.replaying
        if not replaying and section("Flock", opened=True):
            self._flock()
        if section("Picture", opened=replaying):
            self._picture()
        if not replaying and section("Parameters"):
            for name, value in self._sliders.changes(
                self._app.controller.model, self._app.controller.scene.birds
            ):
                self._set(name, value)

    def _flock(self) -> None:
        controller = self._app.controller
        scene, model = controller.scene, controller.model
        if preset := choice("preset", scene.preset, list(PRESETS)):
            self._asked.append(lambda: controller.restart(staging.lively(PRESETS[preset])))
        if birds := typed_number("birds", scene.birds, "Type a number and press Enter."):
            self._asked.append(lambda: controller.set_birds(_whole("birds", birds)))
        if seed := typed_number("seed", scene.seed, "Of the start and the noise. Press Enter."):
            self._asked.append(lambda: controller.reseed(_whole("seed", seed)))
        rule = model.neighbours.declared()["rule"]
        for name in rule.choices:
            if imgui.radio_button(name, model.neighbours.rule == name):
                self._set("neighbours.rule", name)
            explain(f"Each bird attends to {rule.help} (M).")
            imgui.same_line()
        imgui.new_line()
        self._buttons(
            ("Fly###pause" if controller.paused else "Pause###pause", controller.toggle_pause, "Space"),
            ("Step", controller.single_step, "Take one step (.)"),
            ("Reset", controller.reset, "Start again from the seed, with these parameters (R)"),
        )
        self._buttons(
            ("Stretch", controller.stretch, "Double every distance (])"),
            ("Squeeze", controller.squeeze, "Halve every distance ([)"),
            ("Scatter", controller.scatter, "Give every bird a random heading (X)"),
        )
        verb = "Recall" if model.predator.mode == "hunt" else "Launch"
        label = f"{verb} the {staging.predator_name(scene)}{'s' * (model.predator.count > 1)}###hunt"
        row: list[tuple[str, Callable[[], object], str]] = [
            (label, controller.toggle_hunt, "F. Shift-drag in the picture to hold it in one place.")
        ]
        if any(rule.section == "pillars" for rule in model.rules):
            row.append(
                (f"Pillars {'off' if model.obstacles else 'on'}###pillars", controller.toggle_pillars, "O")
            )
        self._buttons(*row)

    def _picture(self) -> None:
        app, view = self._app, self._app.view
        if setting := choice("setting", app.controller.scene.setting, SETTINGS):
            self._asked.append(lambda: app.controller.choose_setting(setting))
        if camera := choice("camera", view.rig.mode, CAMERAS, "Keys 1 to 4."):
            self._asked.append(lambda: view.choose_camera(camera))
        if colour := choice("colour", view.look.colour, list(view.look.colourings), "C picks the next."):
            view.look = replace(view.look, colour=colour)
        clamped = imgui.SliderFlags_.always_clamp
        if view.look.plain:
            if glyphs := choice("glyphs", view.look.glyphs, GLYPHS):
                view.look = replace(view.look, glyphs=glyphs)
            longest = LONGEST_TRAIL * app.controller.rate
            changed, trail = imgui.slider_float(
                "trails", view.look.trail, 0, longest, f"%.2g {view.look.units.time}", clamped
            )
            if changed:
                view.trail = trail
        least, times = least_scale(view.look.scene), "%.1f ×" if view.look.plain else "%.1f × life"
        changed, scale = imgui.slider_float("bird size", view.look.bird_scale, least, 10, times, clamped)
        if changed:
            view.look = replace(view.look, bird_scale=scale)
        flags = clamped | imgui.SliderFlags_.logarithmic
        app.controller.clock.speed = imgui.slider_float(
            "time", app.controller.clock.speed, 0.05, 4, "%.2f ×", flags
        )[1]
        explain("Slow motion, or fast. The step stays the same.")
        shown = app.fixed_quality or f"{_AUTOMATIC} ({view.look.quality})"
        if quality := choice("quality", shown, [_AUTOMATIC, *QUALITIES]):
            app.fixed_quality = None if quality == _AUTOMATIC else quality
        self._buttons(
            ("Save picture", app.save_picture, "As a PNG in the current folder (P)"),
            ("Save scene", app.save_scene, "These settings, as a TOML file in the current folder (S)"),
        )

    def _buttons(self, *row: tuple[str, Callable[[], object], str]) -> None:
        if action := buttons(*row):
            self._asked.append(action)

    def _set(self, name: str, value: object) -> None:
        self._asked.append(functools.partial(self._app.controller.set, {name: value}))


def _whole(name: str, text: str) -> int:
    try:
        return int(text.replace(",", "").replace(" ", ""))
    except ValueError:
        raise InputError(f"{name} must be a whole number, not {text!r}") from None
