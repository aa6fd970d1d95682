import pytest

from sbip import InputError
from sbip.sweep import load_sweep


def load(tmp_path, axes, head=""):
    (tmp_path / "grid.toml").write_text(f'robot = "go2"\n{head}\n[sweep]\n{axes}')
    return load_sweep(tmp_path / "grid.toml")


@pytest.mark.parametrize("key", ['"ground.stiffness"', "ground.stiffness"])
def test_every_combination_is_run_for_every_seed(tmp_path, key):
    sweep = load(
        tmp_path, f'{key} = [500, 900]\nrobot = ["go2", "solo12"]\nrepeats = 2', "seed = 7"
    )
    assert [(each.ground.stiffness, each.robot, each.seed) for each in sweep.scenarios] == [
        (stiffness, robot, seed)
        for stiffness in (500, 900)
        for robot in ("go2", "solo12")
        for seed in (7, 8)
    ]
    assert sweep.settings[-1] == {"ground.stiffness": 900, "robot": "solo12", "seed": 8}


def test_whole_tables_keep_their_keys_together(tmp_path):
    axes = '"ground.friction" = [0.5]\nground = [{stiffness = 9, damping = 1}, {material = "mud"}]'
    grounds = [each.ground for each in load(tmp_path, axes).scenarios]
    assert [(g.damping, g.material, g.friction) for g in grounds] == [
        (1, None, 0.5),
        (None, "mud", 0.5),
    ]


@pytest.mark.parametrize(
    ("axes", "head", "rates"),
    [
        ('variants = [{label = "blind"}, {label = "sighted", sight = {}}]', "", [None, 10]),
        ("sight = [{}, {rate = 5}]", "", [10, 5]),
        ("sight = [{}, {rate = 5}]", "sight.rate = 20", [20, 5]),
        ("sight.rate = [2, 5]", "", [2, 5]),
    ],
)
def test_an_empty_table_is_made_and_clears_nothing(tmp_path, axes, head, rates):
    scenarios = load(tmp_path, axes, head).scenarios
    assert [each.sight and each.sight.rate for each in scenarios] == rates


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ("", r"needs a \[sweep\] table"),
        ('"ground.stifness" = [1]', "did you mean 'stiffness'"),
        ('"ground.stiffness" = [900, -1]', "stiffness must be"),
        ('"ground.stiffness" = 900', "must be a list"),
        ('"ground.stiffness" = []', "must be a list"),
        ('"robot.x" = [1]', "not a table"),
        ("seed = [1, 1]", "twice"),
        ('ground = [{label = "a"}, {label = "a", friction = 1}]', "label twice"),
        ('ground = [{friction = 1}]\n"ground.friction" = [0.5]', "both set ground.friction"),
        ("variants = [1]", "must list tables"),
        ("seed = [1]\nrepeats = 2", "either"),
        ("repeats = 0", "whole number"),
        ("repeats = 1000000000000\nduration = [1, 2]", "limit of 10,000"),
    ],
)
def test_mistakes_are_found_before_anything_runs(tmp_path, axes, message):
    with pytest.raises(InputError, match=rf"grid\.toml: .*{message}"):
        load(tmp_path, axes)


def test_the_bundled_sweep_loads():
    assert len(load_sweep("go2_planners", {"sweep.repeats": 2}).scenarios) == 12


BLIND = """controller.state = "estimated"
ground = {law = "hunt_crossley", stiffness = 800, damping = 40, slope_deg = 5, roughness = 0.01}"""


def test_a_swept_table_keeps_its_siblings_but_for_those_that_it_excludes(tmp_path):
    axes = 'controller = [{planner = "rigid"}]\nground = [{material = "mud"}, {stiffness = 9}, {}]'
    scenarios = load(tmp_path, axes, BLIND).scenarios
    assert {(s.controller.state, s.ground.slope_deg, s.ground.roughness) for s in scenarios} == {
        ("estimated", 5, 0.01)
    }
    assert [(s.ground.material, s.ground.stiffness, s.ground.damping) for s in scenarios] == [
        ("mud", None, None),
        (None, 9, 40),
        (None, 800, 40),
    ]
    assert [s.ground.law for s in scenarios] == [None, "hunt_crossley", "hunt_crossley"]


@pytest.mark.parametrize(
    "axes",
    [
        '"ground.stiffness" = [500, 900]',
        "ground = [{stiffness = 500}, {stiffness = 900}]",
        "variants = [{ground.stiffness = 500}, {ground.stiffness = 900}]",
    ],
)
def test_a_key_that_is_set_is_pinned(tmp_path, axes):
    load(tmp_path, f"{axes}\nduration = [1, 2]")
    sweep = load_sweep(tmp_path / "grid.toml", {"ground.stiffness": 77})
    assert [(s.ground.stiffness, s.duration) for s in sweep.scenarios] == [(77, 1), (77, 2)]
    assert "500" not in repr(sweep.settings)
    with pytest.raises(InputError, match="give only one"):
        load_sweep(tmp_path / "grid.toml", {"ground.material": "mud"})


def test_an_axis_can_be_replaced_or_removed():
    values = {"sweep.ground.stiffness": [7], "sweep.repeats": None, "controller.planner": None}
    assert load_sweep("go2_planners", values).settings == [{"ground.stiffness": 7, "seed": 0}]


def test_variants_go_by_their_labels(tmp_path):
    axes = """variants = [
        {label = "LIP", controller.planner = "rigid", command.forward = 0.2},
        {label = "amble", controller.gait = {offsets = [0, 0.5, 0.65, 0.15], duty = 0.6}},
    ]"""
    sweep = load(tmp_path, axes, BLIND)
    assert sweep.grid == {"variants": ["LIP", "amble"]}
    assert sweep.labels["variants"]["LIP"] == {
        "controller.planner": "rigid",
        "command.forward": 0.2,
    }
    first, second = sweep.scenarios
    assert (first.command.forward, first.controller.state) == (0.2, "estimated")
    assert (second.controller.planner, second.orders(1).gait.duty) == ("soft", 0.6)
