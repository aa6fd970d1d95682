"""The trunk's axes."""

from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple


@kernel
def base_axis(body: Record, axis: int) -> Triple:
    return body.rotation[0, axis], body.rotation[1, axis], body.rotation[2, axis]
