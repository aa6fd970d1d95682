"""Learned controllers: an ONNX network, and a file that says what it sees and what it commands."""

from sbip.policy.controller import Policy, load_policy

__all__ = ["Policy", "load_policy"]
