"""The cheapest periodic trot on full dynamics: the limit for any controller's energy."""

from benchmarks.optimum.problem import Task, Trot
from benchmarks.optimum.search import LOW_COPPER, cheapest_trot, joules_per_metre

__all__ = ["LOW_COPPER", "Task", "Trot", "cheapest_trot", "joules_per_metre"]
