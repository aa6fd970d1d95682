"""A driven wheel crosses firm sand, meets a loose patch, and leaves a rut.

With `--watch` it opens MuJoCo's viewer.
"""

import sys
import time

import mujoco

import sbip.soil

model = mujoco.MjModel.from_xml_string("""
<mujoco>
  <option integrator="implicitfast"/>
  <worldbody>
    <light pos="0 -1 2" dir="0.3 0.5 -1" directional="true"/>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="wheel" pos="0 0 0.15">
      <joint name="travel" type="slide" axis="1 0 0"/>
      <joint name="heave" type="slide" axis="0 0 1"/>
      <joint name="axle" axis="0 1 0"/>
      <geom type="cylinder" size="0.15 0.05" zaxis="0 1 0" mass="10"/>
    </body>
  </worldbody>
  <actuator><velocity joint="axle" kv="20"/></actuator>
</mujoco>""")
data = mujoco.MjData(model)
bed = sbip.soil.Bed(model, material="firm_sand", patches=[{"x_min": 1.0, "hardness": 0.3}])
data.ctrl = 2.0  # rad/s

results = []
for _ in range(2):
    bed.step(data, 1400)
    results.append((-data.qpos[1], 1 - data.qvel[0] / (0.15 * data.qvel[2])))
    print("sinks {:.3f} m, and slips by {:.0%}".format(*results[-1]))

if "--watch" in sys.argv:
    import mujoco.viewer

    with mujoco.viewer.launch_passive(model, data) as viewer:
        while viewer.is_running():
            bed.step(data, 25)
            with viewer.lock():
                viewer.user_scn.ngeom = 0
                bed.draw(viewer.user_scn)
            viewer.sync()
            time.sleep(0.02)
