import os
import subprocess
import sys

import pytest
from support import ROOT, width

import warpsim

CAPTURES = ROOT / "tests" / "capture"
RECORDED = CAPTURES / "recorded"


def test_a_capture_is_predicted_in_order():
    capture = warpsim.Capture(RECORDED)
    steps = []
    result = capture.predict("h200", progress=lambda *step: steps.append(step))

    assert [launch.kernel for launch in capture.launches[-3:]] == ["gather", "iterate", "follow"]
    assert sum(entry.count for entry in result.launches) == len(capture) == 22
    assert result.time_us == pytest.approx(sum(e.count * e.time_us for e in result.launches))
    assert result.range_us[0] < result.measured_us < result.range_us[1]
    assert {copy.kind for copy in result.copies} == {"fill", "to_device"}
    assert not result.unanswered
    assert all(result.predicted_as.count(e.launch) == e.count for e in result.launches)
    assert steps[-1][0] == steps[-1][1] > 0


def test_a_quick_prediction_has_a_wider_range():
    capture = warpsim.Capture(RECORDED)
    assert width(capture.predict("h200", effort="quick")) > width(capture.predict("h200"))


def test_one_launch_keeps_its_contents():
    prediction = warpsim.Capture(RECORDED).predict_launch(-1, "a100", explain=True)

    assert prediction.counters["warp_instructions"] == pytest.approx(4 * 3000, abs=30)
    assert prediction.stalls


def test_progress_can_stop_the_work():
    with pytest.raises(ZeroDivisionError):
        warpsim.Capture(RECORDED).predict("h100", progress=lambda done, total: 1 / 0)


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(warpsim.InputError, match="not a capture"):
        warpsim.Capture(tmp_path)


def test_capturing_without_a_driver_says_what_to_get(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPSIM_LIBCUDA", str(tmp_path / "none.so"))
    with pytest.raises(warpsim.MissingToolkitError, match="driver"), warpsim.capture(tmp_path):
        pass
    with pytest.raises(warpsim.MissingToolkitError, match="driver"):
        warpsim.capture_program(tmp_path, ["true"])


LAUNCHING = """
import ctypes, os, sys, warpsim
program = ctypes.CDLL(os.environ["WARPSIM_LIBCUDA"])
def launch(*blocks):
    words = [b"", *map(os.fsencode, [*sys.argv[1:], *map(str, blocks)])]
    program.main(len(words), (ctypes.c_char_p * len(words))(*words))
warpsim.prepare_capture()
launch(1)
with warpsim.capture("first"):
    launch(2, 3)
with warpsim.capture("second", skip=1):
    launch(4, 5)
"""


def test_the_context_manager_saves_only_its_own_launches(tmp_path):
    standin = tmp_path / "standin.so"
    sources = [CAPTURES / "standin.c", CAPTURES / "driven.c"]
    includes = [f"-I{ROOT / 'src'}", f"-I{ROOT / 'include'}"]
    subprocess.run(["cc", "-shared", "-fPIC", *includes, "-o", standin, *sources], check=True)
    code = [CAPTURES / "kernels.sm_90.cubin", CAPTURES / "kernels.fatbin"]
    libraries = {"WARPSIM_LIBCUDA": str(standin), "WARPSIM_LIBCUPTI": str(standin)}
    path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-c", LAUNCHING, *code]
    subprocess.run(command, check=True, cwd=tmp_path, env=os.environ | libraries | path)

    assert [launch.measured_us for launch in warpsim.Capture(tmp_path / "first").launches] == [2, 3]
    result = warpsim.Capture(tmp_path / "second").predict("h200")
    assert [entry.grid[0] for entry in result.launches] == [5]
    assert "middle of the program" in result.assumptions[0]
