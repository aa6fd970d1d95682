import pytest

from sbip.cli import main


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bridge --interface nosuch0", "unknown network interface 'nosuch0'"),
        ("bridge --domain 233", "from 0 to 232"),
        ("bridge --duration -1", "positive number of seconds"),
        ("bridge --duration nan", "positive number of seconds"),
        ("bridge --forward 9", "--forward must be within ±1.5 m/s"),
        ("bridge --yaw nan", "--yaw must be within"),
        ("bridge --listen --arm", "cannot go with --arm"),
        ("bridge --limits nowhere.toml", "nowhere.toml: no such file"),
        ("bridge --controller sbip --listen", "run no controller"),
        ("bridge --controller math:sin --gait walk", "--gait is for sbip's own controller"),
        ("bridge --map elevation", "--map must be go2, none, or a topic"),
        ("bridge --map /map --map-pose a//b", "--map-pose must be a topic"),
        ("bridge --map go2 --map-layer z", "--map-layer is for a GridMap"),
        ("bridge --map go2 --listen", "leave out --map"),
        ("serve anymal_c_soft", 'robot must be "go2"'),
        ("serve --loss 5", "loss must be a share from 0 to 1"),
        ("serve --delay 10", "delay must be from 0 to 1 s"),
        ("replay nowhere.npz", "nowhere.npz: no such file"),
    ],
)
def test_bad_input_is_one_line(words, message, capsys):
    assert main(words.split()) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tilt = 30", "did you mean 'tilt_deg'"),
        ("timeout = 0", "timeout must be above 0"),
        ("", "sets no limit"),
        ("version = 2", "has version 2"),
        ("forward = 0.2", "--forward must be within ±0.2"),
    ],
)
def test_a_limits_file_is_checked(text, message, tmp_path, capsys):
    (tmp_path / "limits.toml").write_text(text)
    assert main(["bridge", "--forward", "0.3", "--limits", str(tmp_path / "limits.toml")]) == 2
    assert message in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setattr("sbip.bridge.dds.address.find_spec", lambda _: None)
    assert main(["serve"]) == main(["bridge"]) == 2
    assert capsys.readouterr().err.count("sbip[bridge]") == 2
