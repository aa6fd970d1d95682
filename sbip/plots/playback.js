"use strict";

// The robot on its ground, in parallel projection on a 2-D canvas, so that it needs no WebGL.
function startPlayback(scene, onTime) {
  const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const names = ["time", "points", "heights", "soils", "prints", "cover"];
  const [times, points, heights, soils, prints, cover] = names.map(
    (name) => new Float32Array(bytes(scene[name].bdata).buffer),
  );
  const [canvas, button, slider, clock, speed] = ["canvas", "button", "input", "output", "select"].map(
    (tag) => document.querySelector(`#playback ${tag}`),
  );
  const pen = canvas.getContext("2d");

  // A frame is 8 trunk corners, then for each leg: 3 joints, the foot, the surface above or
  // below it, the tip of its force's arrow, and the foothold that it is bound for.
  const PER_LEG = 7;
  const PER_FRAME = 8 + 4 * PER_LEG;
  const FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
  const FACE_GREYS = [45, 45, 55, 55, 35, 72];
  const SOIL_HUES = [40, 100, 200, 15, 280];
  const DOT_COLOURS = Array.from({ length: 16 }, (_, i) => `rgb(0 ${40 + 10 * i} ${150 + 3 * i})`);
  const view = { azimuth: scene.heading - 0.45, elevation: 0.28, centre: [0, 0, 0], scale: 1 };
  let frame = 0;
  let playing = null;

  const point = (index) => [...points.subarray(3 * (frame * PER_FRAME + index)).subarray(0, 3)];
  const mean = (list) => [0, 1, 2].map((i) => list.reduce((sum, p) => sum + p[i], 0) / list.length);

  function project([x, y, z]) {
    const [dx, dy, dz] = [x - view.centre[0], y - view.centre[1], z - view.centre[2]];
    const right = dx * Math.cos(view.azimuth) + dy * Math.sin(view.azimuth);
    const away = dy * Math.cos(view.azimuth) - dx * Math.sin(view.azimuth);
    const [sin, cos] = [Math.sin(view.elevation), Math.cos(view.elevation)];
    return [right * view.scale, -(dz * cos + away * sin) * view.scale, away * cos - dz * sin];
  }

  // Along the level line of sight: whatever stands on a place can hide only what is farther.
  const distance = ([x, y]) => y * Math.cos(view.azimuth) - x * Math.sin(view.azimuth);

  function trace(corners) {
    pen.beginPath();
    for (const corner of corners) pen.lineTo(...project(corner).slice(0, 2));
  }

  function polygon(corners, colour) {
    trace(corners);
    pen.closePath();
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 0.7 });
    pen.fill();
    pen.stroke();
  }

  function stroke(corners, colour, width) {
    trace(corners);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
    pen.stroke();
  }

  function ellipse(centre, radius, flattening, colour) {
    const [x, y] = project(centre);
    pen.beginPath();
    pen.ellipse(x, y, radius * view.scale, radius * view.scale * flattening, 0, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
  }

  function drawGround() {
    const { origin, cell, shape } = scene;
    const reach = Math.ceil((3.5 * scene.size) / cell);
    const [i0, j0] = [0, 1].map((axis) => Math.floor((view.centre[axis] - origin[axis]) / cell));
    const node = (i, j) => [origin[0] + i * cell, origin[1] + j * cell, heights[i * shape[1] + j]];
    const tiles = [];
    for (let i = Math.max(i0 - reach, 0); i <= Math.min(i0 + reach, shape[0] - 2); i++) {
      for (let j = Math.max(j0 - reach, 0); j <= Math.min(j0 + reach, shape[1] - 2); j++) {
        const corners = [node(i, j), node(i + 1, j), node(i + 1, j + 1), node(i, j + 1)];
        const slope = Math.max(-0.5, Math.min(0.5, (corners[2][2] - corners[0][2]) / cell));
        const light = 80 + 3 * (((i >> 1) + (j >> 1)) & 1) - 30 * slope;
        const hue = SOIL_HUES[soils[i * shape[1] + j] % SOIL_HUES.length];
        tiles.push([distance(corners[0]), () => polygon(corners, `hsl(${hue} 35% ${light}%)`)]);
        const depths = [0, shape[1], shape[1] + 1, 1].map((next) => cover[i * shape[1] + j + next]);
        if (depths.some((depth) => depth > 0)) {
          const tops = corners.map(([x, y, z], k) => [x, y, z + depths[k]]);
          const tint = scene.coverColour.map((share) => 255 * share).join(" ");
          tiles.push([distance(corners[0]), () => veil(tops, `rgb(${tint} / 0.6)`)]);
        }
      }
    }
    for (const [, drawPart] of [...tiles, ...mapDots()].sort((a, b) => b[0] - a[0])) drawPart();
  }

  function veil(corners, colour) {
    trace(corners);
    pen.fillStyle = colour;
    pen.fill();
  }

  // One for each known cell of the latest map. Each comes after the tile that it lies on.
  function mapDots() {
    const map = scene.maps.findLast(({ time }) => time <= times[frame] + 1e-4);
    const [dots, side] = [[], 0.022 * scene.size * view.scale];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    bytes(map?.heights ?? "").forEach((steps, index) => {
      if (steps === 255) return;
      const [i, j] = [index % map.columns, Math.floor(index / map.columns)];
      const dot = [0, 1].map((axis) => map.first[axis] + i * map.along[axis] + j * map.across[axis]);
      dot.push(map.first[2] + steps * map.step);
      if ([0, 1].some((axis) => Math.abs(dot[axis] - view.centre[axis]) > 3.5 * scene.size)) return;
      const [x, y] = project(dot);
      if (Math.abs(x) > width / 2 || Math.abs(y) > height / 2) return;
      const high = Math.max(0, Math.min(1, 1 + (dot[2] - view.centre[2]) / scene.size));
      const drawDot = () => {
        pen.fillStyle = DOT_COLOURS[Math.round(high * (DOT_COLOURS.length - 1))];
        pen.fillRect(x - side / 2, y - side / 2, side, side);
      };
      dots.push([distance(dot) - 1.5 * scene.cell, drawDot]);
    });
    return dots;
  }

  function drawFoothold([x, y, z], colour) {
    const turns = Array.from({ length: 21 }, (_, i) => (i * Math.PI) / 10);
    const radius = 1.8 * scene.footRadius;
    const ring = turns.map((turn) => [x + radius * Math.cos(turn), y + radius * Math.sin(turn), z]);
    stroke(ring, "#fff", 6);
    stroke(ring, colour, 3);
  }

  // A print is its time, its place on the surface and its depth. Its floor shows through its rim.
  function drawPrints() {
    const [floor, rim] = scene.printRadii;
    const flattening = Math.sin(view.elevation);
    for (let i = 0; i < prints.length && prints[i] <= times[frame]; i += 5) {
      const [, x, y, z, depth] = prints.subarray(i, i + 5);
      if (Math.hypot(x - view.centre[0], y - view.centre[1]) > 3.5 * scene.size) continue;
      pen.save();
      pen.globalAlpha = Math.min(1, 0.3 + depth / scene.footRadius);
      ellipse([x, y, z], rim, flattening, "#a98c5c");
      pen.clip();
      ellipse([x, y, z - depth], floor, flattening, "#5c4526");
      pen.restore();
    }
  }

  function drawLeg(leg, [hip, thigh, knee, foot, surface, arrow]) {
    const [colour, radius] = [scene.colours[leg], scene.footRadius];
    const sinkage = surface[2] - foot[2] + radius;
    const width = 0.045 * scene.size * view.scale;
    const flattening = Math.sin(view.elevation);
    ellipse(surface, (sinkage > 0 ? 1.8 : 1) * radius, flattening, sinkage > 0 ? "#5c4526" : "#0002");
    // What is under the surface shows through it, faintly.
    const above = Math.max(0, Math.min(1, (knee[2] - surface[2]) / (knee[2] - foot[2]) || 0));
    const entry = knee[2] > foot[2] ? knee.map((value, i) => value + above * (foot[i] - value)) : foot;
    stroke([hip, thigh, knee, entry], colour, width);
    pen.globalAlpha = sinkage > radius ? 0.4 : 1;
    stroke([entry, foot], colour, width);
    ellipse(foot, radius, 1, "#222");
    pen.globalAlpha = 1;
    if (arrow[2] > surface[2] + radius) stroke([surface, arrow], "#b00020", 2);
    pen.fillStyle = colour;
    const depth = sinkage > 5e-4 ? `${(1e3 * sinkage).toFixed(0)} mm deep` : "";
    pen.fillText(`${scene.legs[leg]}  ${depth}`, 14 - canvas.clientWidth / 2, 24 + 18 * leg - canvas.clientHeight / 2);
  }

  function draw() {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(width / 2, height / 2);
    pen.font = "600 13px system-ui, sans-serif";
    const trunk = [0, 1, 2, 3, 4, 5, 6, 7].map(point);
    const legs = [0, 1, 2, 3].map((leg) => [0, 1, 2, 3, 4, 5, 6].map((i) => point(8 + PER_LEG * leg + i)));
    // The view does not follow the floor of a gap that a foot swings over.
    const soles = legs.map(([, , , foot, surface]) => Math.max(surface[2], foot[2] - 0.3 * scene.size));
    const floor = soles.reduce((sum, height) => sum + height) / 4;
    view.centre = [...mean(trunk).slice(0, 2), floor + 0.5 * scene.size];
    view.scale = height / (2.1 * scene.size);
    drawGround();
    drawPrints();
    legs.forEach((leg, i) => isNaN(leg[6][0]) || drawFoothold(leg[6], scene.colours[i]));
    const depth = (corners) => project(mean(corners))[2];
    const faces = FACES.map((face, i) => [face.map((corner) => trunk[corner]), FACE_GREYS[i]]);
    faces.sort((a, b) => depth(b[0]) - depth(a[0]));
    const drawTrunk = () => faces.forEach(([face, grey]) => polygon(face, `hsl(210 10% ${grey}%)`));
    // A leg is in front of the trunk when it is nearer than its twin on the other side.
    const nearness = (leg) => depth([legs[leg ^ 1][1]]) - depth([legs[leg][1]]);
    const parts = [[0, drawTrunk], ...legs.map((leg, i) => [nearness(i), () => drawLeg(i, leg)])];
    for (const [, drawPart] of parts.sort((a, b) => a[0] - b[0])) drawPart();
    slider.value = frame;
    clock.value = `${times[frame].toFixed(2)} s`;
    onTime(times[frame]);
  }

  function seek(time) {
    const next = times.findIndex((moment) => moment >= time);
    frame = next < 0 ? times.length - 1 : next;
    draw();
  }

  function pause() {
    cancelAnimationFrame(playing);
    playing = null;
    button.textContent = "Play";
  }

  function play() {
    let [time, before] = [times[frame === times.length - 1 ? 0 : frame], performance.now()];
    const advance = (now) => {
      time += (speed.value * Math.max(now - before, 0)) / 1000;
      before = now;
      seek(time);
      playing = requestAnimationFrame(advance);
      if (frame === times.length - 1) pause();
    };
    playing = requestAnimationFrame(advance);
    button.textContent = "Pause";
  }

  slider.max = times.length - 1;
  slider.addEventListener("input", () => {
    pause();
    seek(times[slider.value]);
  });
  button.addEventListener("click", () => (playing === null ? play() : pause()));
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    view.azimuth -= event.movementX / 150;
    view.elevation = Math.max(0.02, Math.min(1.5, view.elevation + event.movementY / 200));
    draw();
  });
  addEventListener("resize", draw);
  draw();
  return { draw, seek };
}

