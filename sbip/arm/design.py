"""From a scenario's few keys to a complete force controller, and what is doubtful about it."""

import math

import numpy as np

from sbip.arm.control_settings import ArmControl, ForceModeSettings, PerAxis
from sbip.arm.model import TIP, Arm
from sbip.core.signals import Array
from wbc import force

__all__ = ["ArmDesign"]

# A position loop's natural frequency, and the most damping, as shares of what a period allows.
_BANDWIDTH_PER_TICK = 0.15
_DAMPING_PER_TICK = 0.4
# A virtual body turns as if its mass were this far from the tip, in m.
_GYRATION = 0.3
_FASTEST_APPROACH = 0.02


class ArmDesign:
    """Gains along and about the task frame's axes, for a surface of the given impedance."""

    def __init__(
        self, arm: Arm, control: ArmControl, axes: Array, surface: tuple[float, float] | None
    ) -> None:
        self.arm, self.control, self.axes = arm, control, axes
        self.surface_stiffness, self.surface_damping = surface or (0.0, 0.0)
        self.period = 1 / control.rate
        frame = self._frame(math.inf)
        frame.update(arm.start, np.zeros(arm.model.nv))
        self.mass = frame.reflected_mass(axes)
        self.loop_stiffness = self.mass * (_BANDWIDTH_PER_TICK / self.period) ** 2
        self.loop_damping = 2 * np.sqrt(self.mass * self.loop_stiffness)
        self.believed_stiffness = control.surface_stiffness or self.surface_stiffness or 1e5
        self.selection = np.array(
            {"hybrid": [0, 0, 1, 0, 0, 0], "direct": [1, 1, 1, 0, 0, 0]}.get(control.kind, [0] * 6)
        )
        if control.kind in ("admittance", "force_mode"):
            self._design_virtual_body()
        else:
            self._design_spring()

    def _design_virtual_body(self) -> None:
        control = self.control
        self.stiffness = _given(control.stiffness, control.rotational_stiffness, np.zeros(6))
        self.damping = _given(control.damping, None, np.full(6, 100.0))
        self.damping[3:] = self.damping[:3].mean() * _GYRATION**2
        self.virtual_mass = (control.mass or 10.0) * np.repeat([1, _GYRATION**2], 3)

    def _design_spring(self) -> None:
        control = self.control
        stiffness = _given(control.stiffness, control.rotational_stiffness, self.loop_stiffness)
        self.stiffness = stiffness * (1 - self.selection)
        against = self.stiffness + np.array([0, 0, self.surface_stiffness, 0, 0, 0])
        most = _DAMPING_PER_TICK * self.mass / self.period
        damping = np.minimum(2 * np.sqrt(self.mass * against), most)
        gain, pressing = force.force_gains(
            self.mass[2], self.believed_stiffness, self.period, control.cutoff
        )
        damping[self.selection == 1] = pressing
        self.damping = _given(control.damping, None, damping)
        self.integral_gain = gain if control.integral_gain is None else control.integral_gain

    def _frame(self, max_force: float) -> force.Frame:
        return force.Frame(self.arm.model, TIP, max_force=max_force)

    def controller(self) -> force.ForceController:
        """The controller of any kind but the force mode."""
        control, axes = self.control, self.axes
        frame = self._frame(control.max_force)
        if control.kind == "impedance":
            return force.Impedance(frame, force.Spring(self.stiffness, self.damping, axes))
        if control.kind == "admittance":
            speed = math.inf if control.max_speed is None else control.max_speed
            return force.Admittance(
                frame,
                force.Spring(self.loop_stiffness, self.loop_damping, axes),
                mass=self.virtual_mass,
                damping=self.damping,
                stiffness=self.stiffness,
                max_speed=(speed, math.inf),
                axes=axes,
            )
        return force.Hybrid(
            frame,
            self.selection,
            stiffness=self.stiffness,
            damping=self.damping,
            integral_gain=self.integral_gain,
            cutoff=control.cutoff,
            approach=self._approach(),
            axes=axes,
        )

    def force_mode(self, mode: ForceModeSettings) -> force.Admittance:
        """The robot's side of the force mode: all six axes compliant, within the speed limits."""
        turning = np.array([1, _GYRATION**2])
        return force.Admittance(
            self._frame(math.inf),
            force.Spring(self.loop_stiffness, self.loop_damping, self.axes),
            mass=mode.mass * turning,
            damping=mode.damping * turning,
            max_speed=(mode.max_speed, mode.max_spin),
        )

    def _approach(self) -> force.Approach | None:
        speed, wanted = self.control.approach_speed, self.control.force
        if speed == 0 or wanted == 0:
            return None
        # An undamped impact at speed v peaks at v·√(ke·m): keep that under the target.
        gentle = 0.6 * wanted / math.sqrt(self.believed_stiffness * self.mass[2])
        return force.Approach(speed or min(gentle, _FASTEST_APPROACH), threshold=wanted / 10)

    def checks(self) -> dict[str, float]:
        """The design rules' figures along the task frame's z, for the loop that makes torque."""
        mass, surface = float(self.mass[2]), self.surface_stiffness
        stiffness, damping = (float(gains[2]) for gains in self._torque_loop())
        frequency = force.contact_frequency(mass, stiffness, surface)
        physical = self.surface_damping + self._arm_damping()
        return {
            "reflected_mass": mass,
            "contact_frequency": frequency,
            "damping_ratio": force.damping_ratio(mass, stiffness, damping + physical, surface),
            "passivity_margin": force.passivity_margin(
                self._arm_damping(), stiffness, damping, self.period
            ),
            "passivity_margin_at_contact": force.passivity_margin(
                physical, stiffness, damping, self.period, frequency
            ),
        }

    def _torque_loop(self) -> tuple[Array, Array]:
        if self.control.kind in ("admittance", "force_mode"):
            return self.loop_stiffness, self.loop_damping
        return self.stiffness, self.damping

    def _arm_damping(self) -> float:
        frame = self._frame(math.inf)
        frame.update(self.arm.start, np.zeros(self.arm.model.nv))
        along = self.axes[:, 2] @ frame.jacobian[:3]
        return self.arm.settings.joint_damping / float(along @ along)

    def warnings(self) -> list[str]:
        """One line for each design rule that these gains break."""
        control, figures, found = self.control, self.checks(), []
        if unused := control.unused_keys():
            found.append(f"the {control.kind} controller does not use {', '.join(unused)}")
        if figures["passivity_margin_at_contact"] < 0:
            found.append(
                f"sampled at {control.rate:g} Hz, the controller is not passive at the contact "
                f"frequency of {figures['contact_frequency'] / math.tau:.3g} Hz (it lacks "
                f"{-figures['passivity_margin_at_contact']:.3g} N·s/m): raise the rate, or "
                "lower the stiffness"
            )
        if np.max(self._torque_loop()[1] * self.period / self.mass) > 1:
            found.append(f"the damping is too high for {control.rate:g} Hz: the tool will chatter")
        if not self.surface_stiffness:
            return found
        if control.kind == "impedance" and figures["damping_ratio"] < 0.25:
            found.append(
                f"the damping ratio against the surface is {figures['damping_ratio']:.2g}: "
                "the tool will bounce; raise the damping"
            )
        if control.kind == "admittance" and self._admittance_growth() > 0:
            found.append(
                f"admittance is unstable against {self.surface_stiffness:g} N/m: "
                "raise the virtual mass or damping"
            )
        if self.selection.any() and control.approach_speed == 0:
            found.append("the approach is not guarded: the tool will speed up until it hits")
        return found

    def _admittance_growth(self) -> float:
        return force.admittance_growth_rate(
            (self.virtual_mass[2], self.damping[2], self.stiffness[2]),
            (self.mass[2], self.loop_damping[2], self.loop_stiffness[2]),
            (self.surface_damping, self.surface_stiffness),
            self.period,
        )


def _given(linear: PerAxis | None, angular: float | None, otherwise: Array) -> Array:
    gains = otherwise.copy()
    if linear is not None:
        gains[:3] = linear
    if angular is not None:
        gains[3:] = angular
    return gains
