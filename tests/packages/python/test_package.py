"""The installed wheel, as a user calls it."""

import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fidelis_visual import MeasurementError, _worker, assert_alike, compare, compare_many
from PIL import Image, ImageDraw


def square(left, mode="RGB"):
    picture = Image.new("RGB", (200, 100), "white")
    ImageDraw.Draw(picture).rectangle([left, 40, left + 20, 60], fill="black")
    return picture.convert(mode)


def shift(left):
    return compare(square(30), square(30 + left)).views[0]["findings"][0]["dx"]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_command_is_installed():
    command = [Path(sys.executable).with_name("fidelis"), "compare", "original", "rebuild", "--widths", "390"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 1 and "has background #2563eb, expected #0b7a99" in ran.stdout


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGBA", "CMYK"])
def test_paths_bytes_and_pictures_are_alike(mode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square(30).save("a.png")
    assert compare(Path("a.png"), square(30, mode)).distance == 0
    assert not compare(Path("a.png").read_bytes(), square(50, mode), out=Path("diffs"))
    assert list(Path("diffs").glob("*.diff.png"))


def test_the_assertion_fails_with_the_findings():
    assert_alike("original", "original", widths=[390])
    with pytest.raises(AssertionError, match="margin: 64px 0 20px"):
        assert_alike("original", "rebuild", widths=[390])


def test_no_measurement_and_a_wrong_option_are_errors():
    with pytest.raises(MeasurementError, match=r"absent\.png") as raised:
        compare("absent.png", square(30))
    assert pickle.loads(pickle.dumps(raised.value)).result.score is None
    with pytest.raises(ValueError, match="did you mean `threshold`"):
        compare_many([(square(30), square(30))], treshold=1)


def test_a_batch_goes_on_past_pairs_that_cannot_be_measured():
    file = io.BytesIO()
    square(30).save(file, "JPEG")
    cut_off = Image.open(io.BytesIO(file.getvalue()[:-200]))
    candidates = [square(30), b"", square(36), "absent.png", None, cut_off, square(90)] * 5
    results = compare_many((square(30), candidate) for candidate in candidates)
    assert [result.verdict for result in results] == ["pass", "error", "fail", "error", "error", "error", "fail"] * 5
    assert all((result.distance is None) == (result.error is not None) for result in results)
    assert [result.reward for result in results[:2]] == [1, 0] and results[2].reward > results[6].reward
    assert 0 == results[0].distance < results[2].distance < results[6].distance
    assert results[2].distance == compare(square(30), square(36)).distance


def test_a_batch_outlives_its_worker():
    def pairs():
        for number in range(12):
            if number == 6:
                _worker._worker._process.kill()
            yield square(30), square(50)

    assert [result.verdict for result in compare_many(pairs())] == ["fail"] * 12


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_processes_get_their_own_answers():
    shifts = list(range(5, 17))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(shift, shifts)) == shifts
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map(shift, shifts) == shifts
    assert shift(7) == 7


def test_nothing_is_left_when_the_caller_is_killed(tmp_path):
    script = """
from fidelis_visual import compare
compare(b"<p>Pears", b"<p>Pears", widths=[400])
print(flush=True)
compare(b"<p>Pears", b"<p><script>for(;;);</script>", timeout=600)
"""

    def processes():
        return subprocess.check_output(["ps", "-A", "-ww", "-o", "args="], text=True).count(f"{tmp_path}/")

    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        was_warm = processes() > 0
        caller.send_signal(signal.SIGKILL)
    assert was_warm
    wait_until(lambda: not processes() and not list(tmp_path.iterdir()))


@pytest.mark.parametrize(
    ("mode", "dark", "light"), [("I", 10000, 60000), ("I;16B", 10000, 60000), ("I", 10, 200), ("F", 0.2, 0.8)]
)
def test_deep_greys_are_told_apart(mode, dark, light):
    assert compare(Image.new(mode, (60, 60), dark), Image.new(mode, (60, 60), dark)).passed
    assert not compare(Image.new(mode, (60, 60), dark), Image.new(mode, (60, 60), light)).passed
