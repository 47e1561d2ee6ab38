"""`verify --watch` answers about the files as they are, and only about whole ones."""

import subprocess
import time
from pathlib import Path

import pytest

from commands import FIXTURE, PROCESS, run, write
from kotlin_ports import plant

pytestmark = pytest.mark.toolchain

SLOW_CASE = FIXTURE[FIXTURE.index("  - id") :].replace("my-case", "my-slow-case\n    tags: [slow]")
SOUND, FAULTY = "(tp + fn)", "(tp + fp)"


def test_watch_answers_each_save_of_the_port_the_fixtures_and_the_known_failures():
    recall = plant(Path("port")) / "Recall.kt"
    sound = recall.read_text()
    write("cases/mine.yaml", FIXTURE + SLOW_CASE)
    options = ["verify", "--target", "jvm", "--port", "port", "--fixtures", "cases"]
    recall.write_text(sound.replace(SOUND, FAULTY))
    run(*options, "-k", "my-case", "--write-known-failures", "known.yaml", status=1)
    command = [*PROCESS, *options, "--watch", "--known-failures", "known.yaml", "--junit", "out.xml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watching:

        def answer():
            lines = []
            while not (line := watching.stdout.readline()).startswith("Took"):
                assert line, lines
                lines.append(line)
            return "".join(lines)

        def answer_to(path, text):
            write(path, text)
            return answer()

        try:
            first = answer()
            assert "1 slow case" in first
            assert "PASSED" in first
            assert "FAILED" in answer_to("known.yaml", "format: 2\nknown_failures: []\n")
            assert "PASSED" in answer_to(recall, sound)

            assert "unresolved reference" in answer_to(recall, sound.replace(SOUND, "(tp + nope)"))
            assert not Path("out.xml").exists()
            with recall.open("w") as saving:
                for half in (sound[: sound.index(SOUND)], sound[sound.index(SOUND) :]):
                    time.sleep(0.3)
                    print(half, end="", file=saving, flush=True)
            assert "PASSED" in answer()
            assert Path("out.xml").exists()

            wrong = FIXTURE.replace("my-case", "new-case").replace("recall: 0.5", "recall: 1.0")
            assert "the fixture is wrong itself" in answer_to("cases/new.yaml", wrong)
            assert not Path("out.xml").exists()
            assert "the fixture is wrong itself" in answer_to(recall, sound + "\n")
            Path("cases/new.yaml").unlink()
            assert "PASSED" in answer()
        finally:
            watching.terminate()


@pytest.mark.parametrize(
    "arguments", [["--watch", "--port", "maven:1"], ["--watch", "--gradle", "--port", "."], ["--gradle"]], ids=" ".join
)
def test_options_that_do_not_go_together_are_refused(arguments):
    assert f"{arguments[0]} needs" in run("verify", *arguments, status=2)
