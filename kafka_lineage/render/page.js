const picture = document.querySelector("svg");
const nodes = [...picture.querySelectorAll(".node")];
const edges = [...picture.querySelectorAll(".edge")];

function reach(start, from, to) {
  const next = Map.groupBy(edges, (edge) => edge.dataset[from]);
  const found = new Set([start]);
  for (const id of found) for (const edge of next.get(id) ?? []) found.add(edge.dataset[to]);
  return found;
}

function light(ids) {
  const dim = (id) => ids !== null && !ids.has(id);
  for (const node of nodes) node.classList.toggle("dim", dim(node.dataset.id));
  for (const edge of edges) edge.classList.toggle("dim", dim(edge.dataset.source) || dim(edge.dataset.target));
}

function select(event) {
  const id = event.target.closest(".node")?.dataset.id;
  light(id ? new Set([...reach(id, "source", "target"), ...reach(id, "target", "source")]) : null);
}

picture.addEventListener("click", select);
picture.addEventListener("focusin", select);

document.getElementById("find").addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  const matches = (element) => element.textContent.toLowerCase().includes(wanted);
  const found = nodes.filter(matches);
  light(wanted ? new Set(found.map((node) => node.dataset.id)) : null);
  if (wanted) found[0]?.scrollIntoView({ block: "nearest", inline: "center" });
  for (const row of document.querySelectorAll("tbody tr")) row.hidden = !matches(row);
});

document.getElementById("zoom").addEventListener("input", (event) => {
  picture.setAttribute("width", (picture.viewBox.baseVal.width * event.target.value) / 100);
});
