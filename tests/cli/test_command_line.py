import os
import signal
import subprocess
import sys
import time

import pytest

from exactkernel.cli.supervisor import supervised
from exactkernel.errors import OutOfTime, TooLarge

XOR = "x1,x2,label\n1,1,-1\n1,-1,1\n-1,1,1\n-1,-1,-1\n"


def test_a_certificate_written_by_one_command_is_replayed_by_another(run, tmp_path):
    (tmp_path / "xor.csv").write_text("\ufeff" + XOR, encoding="utf-8")
    answer = run("dual", "xor.csv", "-k", "dot(x,z)^2", "--at", "(1,1/2)", "--json", "-o", "c.json")
    assert (answer.status, answer.json()["decision"], answer.json()["value"]) == (0, "-z1*z2", "-1/2")
    assert run("verify", "c.json").status == 0
    file = tmp_path / "c.json"
    file.write_text(file.read_text(encoding="utf-8").replace('"-1/8"', '"-1/7"', 1), encoding="utf-8")
    assert run("verify", "c.json").status == 1


def test_data_from_standard_input_and_a_formula_with_a_leading_minus(run):
    assert run("gram", "-", "--kernel", "-dot(x,z)", "--json", stdin=XOR).json()["psd"] is False
    assert run("prove", "-x*z").status == run("prove", "-k*x*z").status == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prove", "(1+x*z"], "never closed, at character 1"),
        (["prove", "9^9^9"], "too large"),
        (["gram", "--points", "(1,2),(3)", "-k", "1"], "has 1 entries"),
        (["gram", "--points", "1,-1", "-k", "x*z", "--on", "N"], "point 2, -1, is outside the domain N"),
        (["gram", "--points", "1,-1", "-k", "1/(x+z)"], "x = 1, z = -1"),
        (["gram", "missing.csv", "-k", "1"], "cannot read missing.csv"),
        (["prove", "x*z", "-o", "out.doc"], "must end in"),
    ],
)
def test_bad_input_gets_one_message_and_status_two(run, arguments, message):
    answer = run(*arguments)
    assert (answer.status, answer.stdout) == (2, "")
    assert message in answer.stderr and "Traceback" not in answer.stderr


def test_an_output_never_overwrites_an_input(run, tmp_path):
    (tmp_path / "data.md").write_text(XOR)
    (tmp_path / "link.md").symlink_to("data.md")
    assert run("gram", "data.md", "-k", "1", "-o", "link.md").status == 2
    assert (tmp_path / "data.md").read_text() == XOR


def test_the_time_limit_ends_work_that_never_checks_it():
    with pytest.raises(OutOfTime):
        supervised(lambda: time.sleep(600), 0.05)


def test_an_abort_inside_flint_is_reported_as_too_large():
    with pytest.raises(TooLarge):
        supervised(lambda: os.kill(os.getpid(), signal.SIGKILL), None)


def test_ctrl_c_ends_the_command_and_its_work(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    command = [sys.executable, "-m", "exactkernel", "gram", "pipe.csv", "-k", "1", "-o", "out.json"]
    with (
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process,
        (tmp_path / "pipe.csv").open("w"),
    ):
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == b"interrupted"
    assert (process.returncode, (tmp_path / "out.json").exists()) == (130, False)
