"""The names of a Gradle build's targets, and how they relate to its tasks and to --target."""

import re
from collections.abc import Collection, Iterable

from skainet_parity.base.contract import ALL_TARGETS, TARGETS
from skainet_parity.fixtures.known_failures import is_native

ANDROID, ANDROID_DEVICE = "android", "android-device"
_TASK_WORDS = {"test", "node", "browser", "d8", "host", "unit", "debug", "release"}


def target_of(task: str) -> str:
    """`wasmJsNodeTest` is wasm-js, `iosSimulatorArm64Test` ios-simulator-arm64, `testAndroidHostTest` android."""
    words = [word.lower() for word in re.findall(r"[A-Za-z][a-z0-9]*", task)]
    return "-".join(word for word in words if word not in _TASK_WORDS) or (ANDROID if "unit" in words else "jvm")


def usual_task(target: str) -> str:
    """For a target that left no results to name its task."""
    first, *rest = target.split("-")
    special = {"native": "allTests", ANDROID: "testAndroidHostTest", ANDROID_DEVICE: "connectedAndroidTest"}
    return special.get(target, f"{first}{''.join(map(str.capitalize, rest))}Test")


def is_known(target: str) -> bool:
    return target in (*TARGETS, ANDROID, ANDROID_DEVICE) or is_native(target)


def is_apple_or_android(target: str) -> bool:
    return target.startswith(("android", "ios-", "macos-", "tvos-", "watchos-"))


def option_value(target: str) -> str:
    return "native" if is_native(target) else target


def option_values(targets: Iterable[str]) -> list[str]:
    """What `verify --target` takes to run these again. Empty if it has no name for one of them."""
    values = list(dict.fromkeys(map(option_value, targets)))
    return values if set(values) <= set(ALL_TARGETS) else []


def in_order(targets: Collection[str]) -> list[str]:
    return [target for target in TARGETS if target in targets] + sorted(set(targets) - set(TARGETS))
