const data = JSON.parse(document.getElementById("data").textContent);
const timed = [...document.querySelectorAll(".timed")];
// Only buttons that work without a network.
const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "toImage"]],
};

function showFigure(plot) {
  const figures = data.figures[plot.dataset.figure];
  const menu = plot.parentElement.querySelector("select");
  const show = () => {
    const figure = structuredClone(figures[menu ? menu.selectedIndex : 0]);
    plot.style.height = `${figure.layout.height}px`;
    return Plotly.react(plot, figure.data, figure.layout, CONFIG);
  };
  menu?.addEventListener("change", show);
  return show();
}

function linkTimeAxes(onChange) {
  let following = false;
  for (const leader of timed) {
    leader.on("plotly_relayout", async (change) => {
      if (following || !Object.keys(change).some((key) => key.startsWith("xaxis."))) return;
      following = true;
      const { range, autorange } = leader.layout.xaxis;
      const update = () => (autorange ? { "xaxis.autorange": true } : { "xaxis.range": [...range] });
      const others = timed.filter((plot) => plot !== leader);
      await Promise.all(others.map((plot) => Plotly.relayout(plot, update())));
      following = false;
      onChange();
    });
  }
}

function showCursor(time) {
  for (const plot of timed) {
    let cursor = plot.parentElement.querySelector(".cursor");
    if (!cursor) {
      cursor = plot.parentElement.appendChild(document.createElement("div"));
      cursor.className = "cursor";
    }
    const { _size: area, xaxis } = plot._fullLayout;
    const share = (time - xaxis.range[0]) / (xaxis.range[1] - xaxis.range[0]);
    cursor.hidden = !(share > 0 && share <= 1);
    cursor.style.left = `${area.l + share * area.w}px`;
    cursor.style.top = `${plot.offsetTop + area.t}px`;
    cursor.style.height = `${area.h}px`;
  }
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, number: parseFloat(cell.dataset.order), text: cell.textContent };
  });
  // Cells without a number go last in either direction.
  rows.sort(
    (a, b) =>
      isNaN(a.number) - isNaN(b.number) ||
      sign * (isNaN(a.number) ? a.text.localeCompare(b.text) : a.number - b.number),
  );
  body.append(...rows.map(({ row }) => row));
}

async function start() {
  for (const heading of document.querySelectorAll(".sortable th")) {
    heading.addEventListener("click", () => sortBy(heading));
  }
  await Promise.all([...document.querySelectorAll(".plot")].map(showFigure));
  const player = data.playback && startPlayback(data.playback, showCursor);
  linkTimeAxes(() => player?.draw());
  for (const plot of player ? timed : []) {
    plot.on("plotly_click", ({ points }) => player.seek(points[0].x));
  }
  document.body.dataset.ready = "true";
}

start();
