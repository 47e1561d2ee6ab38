"""Tells a gap in the light host from an error in the port."""

from pathlib import PurePosixPath

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import listed
from skainet_parity.kotlin.api import METRICS_PACKAGE
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import CompileError, Diagnostic
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.probes import UNRESOLVED, errors_with

_HOST_TYPES = (
    "context.ExecutionContext",
    "lang.tensor.Shape",
    "lang.tensor.Slice<*, *>",
    "lang.tensor.Tensor<*, *>",
    "lang.tensor.data.ItemsAccessor<*>",
    "lang.tensor.ops.TensorOps",
    "lang.types.DType",
    "lang.types.DType.Companion",
)


def explained(error: CompileError, port: Port, toolchain: Toolchain) -> ParityError:
    """The error as it is, unless the port asks for something of SKaiNET's that the host does not have."""
    unresolved = [each for each in error.diagnostics if each.message.startswith(UNRESOLVED)]
    gaps = [gap for each in unresolved if (gap := _qualified_name(each, port))]
    gaps += _members_of_host_types(unresolved, port, toolchain)
    if not gaps:
        return error
    return ParityError(
        f"The light host lacks {listed(dict.fromkeys(gaps))}. It has only a part of SKaiNET's API, so this is the "
        "host's gap unless a name is misspelt.\n"
        "To test on SKaiNET's own tensors, run verify --port CHECKOUT --gradle.\n" + str(error).partition("\n")[2]
    )


def _name(unresolved: Diagnostic) -> str:
    return unresolved.message.split("'")[1]


def _qualified_name(unresolved: Diagnostic, port: Port) -> str | None:
    """As in an import, if it lies in another package of SKaiNET."""
    line = port.sources[unresolved.path].split("\n")[unresolved.line - 1]
    _, root, packages = line[: unresolved.column - 1].rpartition("sk.ainet.")
    if not root or not f"{packages}_".replace(".", "").isidentifier() or f"{root}{packages}" == f"{METRICS_PACKAGE}.":
        return None
    return f"{root}{packages}{_name(unresolved)}"


def _members_of_host_types(unresolved: list[Diagnostic], port: Port, toolchain: Toolchain) -> list[str]:
    """The compiler does not name the receiver. So give the host's types each name, and see which errors go."""
    names = sorted({name for each in unresolved if (name := _name(each)).isidentifier()})
    if not names:
        return []
    stubs = [
        f"val sk.ainet.{owner}.`{name}`: Any get() = 0\nfun sk.ainet.{owner}.`{name}`(vararg any: Any?): Any = 0"
        for name in names
        for owner in _HOST_TYPES
    ]
    more = {PurePosixPath("parity/HostMembers.kt"): "\n".join([f"package {METRICS_PACKAGE}", *stubs])}
    still = {
        (each.path, each.line, each.column)
        for each in errors_with(port, more, toolchain)
        if each.message.startswith((UNRESOLVED, "none of the following"))
    }
    return [_name(each) for each in unresolved if (each.path, each.line, each.column) not in still]
