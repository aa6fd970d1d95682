"""Soil-bin experiments in the simulator, and the published laws to compare them with."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

import sbip
from benchmarks.bed_rigs import published_stress
from sbip.core.signals import GRAVITY, Array
from sbip.sim.settings import Drives, Setup, Terrain
from sbip.sim.simulator import Simulation
from sbip.soil.granular import stress_on

LIMP = sbip.JointCommand(*np.zeros((5, 12)))
_IMMOVABLE = 1e9
_LAG = 0.75  # ticks, by which a force's mean over two substeps is behind the tick's end
GO2_DRIVES = Drives(
    armature=(0.0045, 0.0045, 0.0165), friction=0.2, viscous_friction=0.1, delay=0, torque_lag=0
)

robot_named = cache(sbip.load_robot)


def published_sphere(radius: float, sinkage: float, motion: Any = (0, 0, -1)) -> Array:
    """The force on a sphere at hardness 1, summed over small elements."""
    rise, turn = (np.mgrid[:200, :60].reshape(2, -1) + 0.5) / [[200], [60]]
    cap = min(sinkage / radius, 2)
    rise = cap * rise - 1
    ring = np.sqrt(1 - rise**2) * np.exp(2j * np.pi * turn)
    volumes = (sinkage - radius * (1 + rise)) * 2 * np.pi * radius**2 * cap / len(rise)
    return 1e6 * volumes @ published_stress(np.column_stack([ring.real, ring.imag, rise]), motion)


class Carriage:
    """A robot's four bare feet on a carriage that keeps its velocity whatever the force."""

    def __init__(self, ground: Terrain, name: str = "go2", limbs: bool = False) -> None:
        robot = robot_named(name)
        self.robot = robot if limbs else replace(robot, limbs=())
        self.simulation = simulation = Simulation(self.robot, Setup(ground=ground))
        simulation.model.dof_armature[:], simulation.model.opt.gravity = _IMMOVABLE, 0
        # Away from where it stood, and clear of the ground.
        self.q = robot.standing + np.r_[1.0, 0, 1e-6, np.zeros(16)]
        simulation.place(self.q)

    def move(self, way: Any, seconds: float) -> tuple[Any, Array]:
        """The truth at each tick of a steady move, and the whole force against it."""
        simulation, rows, work = self.simulation, [], [self.simulation.ground_work]
        simulation.data.qvel[:3] = np.divide(way, seconds)
        simulation.place(simulation.state.q, self._velocity())
        for _ in range(round(seconds * simulation.rate)):
            simulation.advance(LIMP)
            rows.append(simulation.truth.copy())
            work.append(simulation.ground_work)
        return np.concatenate(rows), -np.diff(work) * len(rows) / np.linalg.norm(way)

    def _velocity(self) -> Array:
        data = self.simulation.data
        return np.r_[data.qvel[:3] @ data.xmat[1].reshape(3, 3), np.zeros(15)]


def pressed_sphere(ground: Terrain, depth: float, seconds: float = 1.0) -> tuple[Array, Array]:
    rows, _ = Carriage(ground).move((0, 0, -depth), seconds)
    return rows["sinkage"][:, 0] - _LAG * depth / len(rows), rows["foot_force"][:, 0, 2]


def pressed_plate(hardness: float, depth: float) -> tuple[Array, Array]:
    """Depth and pressure: the plate is the back of a trunk that lies upside down."""
    carriage = Carriage(Terrain(hardness=hardness, density=0))
    low, high = carriage.robot.trunk
    carriage.simulation.place(np.r_[1, 0, high[2], 1, 0, 0, 0, carriage.robot.standing[7:]])
    rows, force = carriage.move((0, 0, -depth), 1.0)
    return high[2] - rows["q"][:, 2] - _LAG * depth / len(rows), force / np.prod((high - low)[:2])


def sheared_foot(ground: Terrain, depth: float, slip: float) -> tuple[Array, Array, Array]:
    """Slip, shear force and normal force of a foot that is pressed in and then dragged."""
    carriage = Carriage(ground)
    carriage.move((0, 0, -depth), 0.5)
    rows, _ = carriage.move((slip, 0, 0), 1.0)
    slipped = (np.arange(len(rows)) + 1 - _LAG) * slip / len(rows)
    return slipped, -rows["foot_force"][:, 0, 0], rows["foot_force"][:, 0, 2]


def loaded_foot(material: str, name: str, slope_deg: float) -> tuple[float, float]:
    """Sinkage and slip of a foot that cannot turn, under half the weight, put on over a second."""
    simulation = Carriage(Terrain(material=material, thickness=10), name).simulation
    simulation.model.dof_armature[:3], tilt = 0, np.radians(slope_deg)
    for time in np.arange(0, 2, 1 / simulation.rate):
        pull = 2 * GRAVITY * min(time, 1)
        simulation.model.opt.gravity = -pull * np.sin(tilt), 0, -pull * np.cos(tilt)
        simulation.advance(LIMP)
    return float(simulation.truth["sinkage"].mean()), float(1 - simulation.state.q[0])


def foot_on_cells(
    mass: float, radius: float, slope_deg: float, soil: list[float], slip_is_the_soils: bool
) -> tuple[float, float]:
    """`loaded_foot` on a grid of cells that each bear by their own depth, as Chrono's SCM does.

    Janosi's slip is either each cell's, since the foot came onto it, or the foot's own.
    """
    frictional, cohesive, n, cohesion, angle, modulus = soil
    cell, h, tilt = radius / 8, 2e-4, np.radians(slope_deg)
    xs, ys = cell * (np.mgrid[-32:9, -8:8] + 0.5)
    pressed, slips = np.zeros_like(xs), np.zeros_like(xs)
    place, velocity = np.zeros(2), np.zeros(2)  # along the slope, and into it
    for time in np.arange(0, 2, h):
        square = radius**2 - (xs - place[0]) ** 2 - ys**2
        depths = np.where(square > 0, place[1] - radius + np.sqrt(abs(square)), 0).clip(0)
        most = (cohesive / radius + frictional) * depths**n
        pressed = np.maximum(pressed, depths - most / 4e7)
        bears = depths > pressed
        pressures = bears * np.maximum(4e7 * (depths - pressed) + 3e4 * velocity[1], 0)
        slips += h * abs(velocity[0]) * (bears if slip_is_the_soils else 1)
        strength = (cohesion * bears + pressures * np.tan(np.radians(angle))) * -np.expm1(
            -slips / modulus
        )
        pull = 2 * GRAVITY * min(time, 1)
        velocity += h * np.array(
            [-pull * np.sin(tilt), pull * np.cos(tilt) - cell**2 * pressures.sum() / mass]
        )
        velocity[0] = min(velocity[0] + h * cell**2 * strength.sum() / mass, 0)
        place += h * velocity
    return float(place[1]), float(-place[0])


def rotating_leg(curvature: int, hardness: float) -> tuple[float, float]:
    """Peak lift and thrust of Li's 76 × 25 mm legs, with the hip 20 mm above the sand.

    A `curvature` of 1 is a half circle whose convex side leads, −1 the reverse, and 0 is flat.
    """
    reach, width, hip, count = 0.0762, 0.0254, 0.02, 40
    share = np.linspace(0, 1, count + 1)
    # In the complex plane of x and z, hanging straight down and about to sweep backwards.
    leg = -1j * reach * share
    if curvature:
        leg = reach / 2 * (-1j * (1 - np.cos(np.pi * share)) - curvature * np.sin(np.pi * share))
    peaks = np.zeros(2)
    for angle in np.linspace(np.pi, -np.pi, 181):
        points = leg * np.exp(1j * angle)
        places, spans = (points[1:] + points[:-1]) / 2, np.diff(points)
        motions, normals = -1j * places / abs(places), 1j * spans / abs(spans)
        normals *= np.sign((normals / motions).real)
        n, u = (np.column_stack([v.real, 0 * v.real, v.imag]) for v in (normals, motions))
        volumes = abs(spans) * width * np.maximum(-hip - places.imag, 0.0)
        peaks = np.maximum(peaks, 1e6 * hardness * (volumes @ stress_on(n, u))[[2, 0]])
    return peaks[0], peaks[1]


def blind_trot(sweep: float = 0.25, lift: float = 0.35) -> list[sbip.JointCommand]:
    """One stride of Go2 at 400 Hz with no feedback, so that no controller is in the result."""
    robot, commands, ticks = robot_named("go2"), [], 128
    for tick in range(ticks):
        phase = 2 * np.pi * (tick / ticks + np.array([0, 0.5, 0.5, 0]))
        bend = lift * np.maximum(np.sin(phase), 0)
        offsets = np.column_stack([0 * bend, 0.1 + bend + sweep * np.cos(phase), -2 * bend])
        target, zero = robot.standing[7:] + offsets.ravel(), np.zeros(12)
        commands.append(sbip.JointCommand(target, zero, zero + 80, zero + 2, zero))
    return commands


def go2_on(ground: Terrain, simulator: str = "sbip", substeps: int | None = None) -> Simulation:
    scenario = sbip.Scenario(robot="go2", ground=ground, drives=GO2_DRIVES, simulator=simulator)
    return Simulation(robot_named("go2"), scenario, substeps=substeps)
