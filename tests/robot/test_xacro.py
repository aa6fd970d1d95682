import pytest

import sbip
from sbip.robot import macros
from sbip.robot.urdf import xml_tree
from tests.robot import models

HEAD = '<robot name="dög" xmlns:xacro="http://www.ros.org/wiki/xacro">'
LEG = models.leg("${name}", 1, 1).replace("0.2 0.06 0", "${0.2*x} ${0.06*y} 0")
LEG = LEG.replace("0 0.05 0", "0 ${0.05*y} 0").replace("2.8", "${radians(size.degrees)}")
DOG = f"""<?xml version="1.0"?>{HEAD}
<xacro:arg name="mass" default="8"/>
<xacro:property name="size" value="${{xacro.load_yaml('size.yaml')}}"/>
<xacro:property name="signs" value="${{[s for s in (1, -1)]}}"/>
<xacro:include filename="$(find parts)/leg.xacro"/>
<xacro:include filename="absent.xacro" optional="true"/>
{models.link("trunk", 8.0).replace('"8.0"', '"$(arg mass)"')}
<xacro:leg name="a" x="1" y="${{signs[0]}}"/><xacro:leg name="b" x="1" y="${{signs[1]}}"/>
<xacro:leg name="c" x="-1" y="1"/><xacro:leg name="d" x="-1" y="${{math.cos(pi)}}"/>
</robot>"""


@pytest.fixture
def path(tmp_path):
    files = {
        "src/dog/urdf/dog.urdf.xacro": DOG,
        "src/dog/urdf/size.yaml": "degrees: 150",
        "src/parts/leg.xacro": f'{HEAD}<xacro:macro name="leg" params="name x y">{LEG}'
        "</xacro:macro></robot>",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(
            text, "utf-16" if "leg" in name else "utf-8-sig", newline="\r\n"
        )
    return tmp_path / "src/dog/urdf/dog.urdf.xacro"


def test_it_gives_the_robot_of_the_urdf_that_it_stands_for(path):
    (plain := path.with_name("plain.urdf")).write_text(models.quadruped(), encoding="utf-8")
    robot, expected = sbip.load_robot(path), sbip.load_robot(plain)
    assert robot.mass == expected.mass
    assert robot.standing == pytest.approx(expected.standing)
    assert robot.upper_limits == pytest.approx(2.61799388)


def test_arguments_are_used_or_refused(path):
    file = path.with_name("dog.toml")
    file.write_text(f'urdf = "{path.name}"\nxacro_args.mass = "9"')
    assert sbip.load_robot(file).mass == pytest.approx(models.MASS + 1)
    file.write_text(f'urdf = "{path.name}"\nxacro_args.mas = "9"')
    with pytest.raises(sbip.InputError, match="did you mean 'mass'"):
        sbip.load_robot(file)


def test_a_package_elsewhere_is_found_as_ros_finds_it(path, tmp_path, monkeypatch):
    (share := tmp_path / "opt/ros/share").mkdir(parents=True)
    (tmp_path / "src/parts").rename(share / "parts")
    with pytest.raises(sbip.InputError, match=r"dog\.urdf\.xacro: \$\(find parts\) finds no"):
        sbip.load_robot(path)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(share.parent))
    assert sbip.load_robot(path).mass == pytest.approx(models.MASS)


DOUBLING = "".join(
    f'<xacro:macro name="m{n}" params="">{f"<xacro:m{n + 1}/>" * 2}</xacro:macro>'
    for n in range(40)
)
REFUSED = {
    '<xacro:include filename="lost.xacro"/>': r"no such file to include: .*lost\.xacro",
    '<xacro:macro name="m" params=""><xacro:m/></xacro:macro><xacro:m/>': "without end",
    '<a b="$(arg colour)"/>': r"\[xacro_args\]",
    '<a b="${lenght}"/>': "lenght",
    '<a b="${1/0}"/>': "division by zero",
    "<xacro:tail/>": "unknown macro name",
    '<a b="$(eval pi.__class__)"/>': "double underscore",
    '<a b="${1 +}"/>': "invalid syntax",
    '<a b="${[c.__class__ for c in [1]]}"/>': "__class__",
    '<a b="${(lambda: 1)()}"/>': "Lambda",
    "<a b=\"${python['va' + 'rs'](str)}\"/>": "vars is not allowed",
    '<a b="${(c for c in [1]).gi_frame}"/>': "gi_frame is not allowed",
    """<a b="${pi.__$(optenv UNSET class)__}"/>""": "__class__ is not",
    '<a b="${[0 for python.root[0] in [1]]}"/>': "assignment is not allowed",
    "<a b=\"${open('x', 'w')}\"/>": "open",
    '<a b="${list(range(10**12))}"/>': "limit of 1 GB",
    DOUBLING + '<xacro:macro name="m40" params=""/><xacro:m0/>': "limit of 1 s",
}


@pytest.mark.parametrize("extra", REFUSED, ids=lambda text: text[:30])
def test_mistakes_and_code_are_refused_in_one_line(extra, path, capfd, monkeypatch):
    monkeypatch.setattr(macros, "MAX_SECONDS", 1)
    path.write_text(DOG.replace("</robot>", f"{extra}</robot>"), encoding="utf-8")
    with pytest.raises(sbip.InputError, match=rf"dog\.urdf\.xacro: .*{REFUSED[extra]}") as caught:
        sbip.load_robot(path)
    assert "\n" not in str(caught.value) and capfd.readouterr() == ("", "")


def test_expressions_are_pythons_as_in_ros(path):
    values = {
        "${python.abs(-2) + python.sum(x for x in (1, 2))}": "5",
        "${max(*[1, 7]) + dict(**dict(a=1))['a']}": "8",
        "${1 is 1 and python.isinstance(1, int) and python.sorted([2, 1])}": "[1, 2]",
        "${xacro.message('aside')}$(eval 2 * 3)": "6",
    }
    path.write_text(HEAD + "".join(f'<a b="{text}"/>' for text in values) + "</robot>", "utf-8")
    assert [a.get("b") for a in xml_tree(macros.expand_xacro(path, {}).urdf)] == [*values.values()]
