"""Resolves artifacts through the user's own Maven, so that its mirrors, proxies and credentials apply."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.toolchain.cache import scratch
from skainet_parity.kotlin.toolchain.processes import Processes
from skainet_parity.kotlin.toolchain.programs import Program

_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0"
_NOT_FOUND = re.compile(r"Could not find artifact ([\w.-]+:[\w.-]+)|([\w.-]+:[\w.-]+)\S* was not found in")


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    type: str = "jar"
    transitive: bool = True
    classifier: str = ""

    def xml(self) -> str:
        tags = ("groupId", "artifactId", "version", "type", "classifier")
        fields = zip(tags, map(escape, (*self[:4], self.classifier)), strict=True)
        alone = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
        body = "".join(f"<{tag}>{value}</{tag}>" for tag, value in fields if value)
        return f"<dependency>{body}{'' if self.transitive else alone}</dependency>"


class UnresolvedError(ParityError):
    def __init__(self, message: str, absent: set[str]) -> None:
        super().__init__(message)
        self.absent = absent
        """Each `group:name` of which a repository said that it has no such file. An outage names none."""


class DamagedDownloadError(ParityError):
    def __init__(self, file: Path, cause: Exception) -> None:
        super().__init__(f"{file}: Maven's copy is damaged ({cause}). Delete it, and Maven will fetch it again.")


class Maven:
    def __init__(self, program: Program, environment: Mapping[str, str], processes: Processes) -> None:
        self._program = program
        # A call is too short for the optimising JIT to pay off. The user's own options come last, and so win.
        java_options = f"-XX:TieredStopAtLevel=1 {environment.get('MAVEN_OPTS', '')}"
        self._environment = {**environment, "MAVEN_OPTS": java_options}
        self._processes = processes

    def files(self, artifacts: Sequence[Artifact]) -> list[Path]:
        """The artifacts and their dependencies, in Maven's local repository."""
        classpath = self._goal("build-classpath", "mdep.outputFile", artifacts)
        return [Path(entry) for entry in classpath.strip().split(os.pathsep) if entry]

    def graph(self, artifacts: Sequence[Artifact]) -> list[Artifact]:
        """The artifacts and their dependencies, from POMs alone: a POM does not say that its dependency is a klib."""
        tree = self._goal("tree", "outputFile", artifacts)
        rows = [found[1].split(":") for found in re.finditer(r"^[|+\\ -]+(\S+)", tree, re.MULTILINE)]
        return [Artifact(row[0], row[1], row[-2], row[2]) for row in rows]

    def _goal(self, goal: str, output_property: str, artifacts: Sequence[Artifact]) -> str:
        with scratch() as folder:
            (folder / "pom.xml").write_text(
                "<project><modelVersion>4.0.0</modelVersion><groupId>skainet-parity</groupId>"
                "<artifactId>request</artifactId><version>1</version>"
                f"<dependencies>{''.join(artifact.xml() for artifact in artifacts)}</dependencies></project>",
                encoding="utf-8",
            )
            # Updating makes Maven ask again for a file whose download once failed.
            options = ["--batch-mode", "--quiet", "--update-snapshots", "-DoutputEncoding=UTF-8"]
            command = [str(self._program.path), *options, f"{_PLUGIN}:{goal}", f"-D{output_property}=answer.txt"]
            status, log = self._processes.run(command, cwd=folder, env=self._environment)
            if status == 0:
                return (folder / "answer.txt").read_text(encoding="utf-8")
        log = re.sub(r"\x1b\[\d*m", "", log)
        cause = log.split("[Help 1]")[0].strip().removesuffix("->").strip()
        names = ", ".join(":".join(artifact[:3]) for artifact in artifacts[:2])
        absent = {first or second for first, second in _NOT_FOUND.findall(log)}
        raise UnresolvedError(f"Maven could not fetch {names}:\n{cause}", absent)
