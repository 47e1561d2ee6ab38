// The address holds the whole view, so reload, Back and a shared link all show the same cases.
const form = document.querySelector(".filters");
const choices = [...form.querySelectorAll("select")];
const valuesOf = (select) => [...select.options].slice(1).map((option) => option.value);
const targets = valuesOf(form.elements.target);
const viewIn = (hash) => new URLSearchParams(hash.includes("=") ? hash.slice(1) : "");
const cases = [...document.querySelectorAll(".case")].map((element) => {
  const id = viewIn(element.dataset.view).get("case");
  return { element, id, text: `${id} ${element.querySelector(".why").textContent}`.toLowerCase() };
});

// A search word that is a level, rule, target or outcome means exactly that. Others are looked for in the text.
function demandsOf(view) {
  const demands = Object.fromEntries(choices.map(({ name }) => [name, view.getAll(name)]));
  demands.words = [];
  for (const word of (view.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean)) {
    demands[choices.find((select) => valuesOf(select).includes(word))?.name ?? "words"].push(word);
  }
  return demands;
}

function matches({ element: { dataset }, id, text }, view, demands) {
  const byTarget = dataset.targets.split(" ");
  const outcomes = demands.target.length ? demands.target.map((t) => byTarget[targets.indexOf(t)]) : [dataset.outcome];
  const wanted = (outcome) =>
    demands.outcome.length ? demands.outcome.includes(outcome) : !demands.target.length || outcome !== "not-applicable";
  return (
    (!view.has("case") || view.get("case") === id) &&
    view.getAll("cause").every((cause) => dataset.causes.split(" ").includes(cause)) &&
    demands.level.every((level) => level === dataset.level) &&
    demands.rule.every((rule) => dataset.rules.split(" ").includes(rule)) &&
    outcomes.every((outcome) => outcome && wanted(outcome)) &&
    demands.words.every((word) => text.includes(word))
  );
}

function show() {
  const view = viewIn(location.hash);
  const demands = demandsOf(view);
  for (const field of form.elements) field.value = view.get(field.name) ?? "";
  const open = new Set([...view.getAll("open"), view.get("case")]);
  for (const each of cases) {
    each.element.hidden = !matches(each, view, demands);
    each.element.open = open.has(each.id);
  }
  const shown = cases.filter(({ element }) => !element.hidden).length;
  const cause = view.has("cause") ? ", those of one cause" : "";
  document.getElementById("shown").value = `${shown} of ${cases.length} cases${cause}.`;
  document.getElementById("show-all").hidden = shown === cases.length;
}

function goTo(id) {
  const place = document.getElementById(id);
  place.scrollIntoView();
  place.focus({ preventScroll: true });
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target: field }) => {
  const view = viewIn(location.hash);
  const goesOnTyping = field.name === "search" && view.has("search");
  view.delete("case");
  if (field.value) view.set(field.name, field.value);
  else view.delete(field.name);
  history[goesOnTyping ? "replaceState" : "pushState"](null, "", `#${view}`);
  show();
});

for (const { element, id } of cases) {
  element.addEventListener("toggle", () => {
    const view = viewIn(location.hash);
    if (id === view.get("case") || element.open === view.has("open", id)) return;
    view[element.open ? "append" : "delete"]("open", id);
    history.replaceState(null, "", `#${view}`);
  });
}

document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  const inThisTab = !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (inThisTab && (address === "#" || address?.includes("="))) {
    event.preventDefault();
    history.pushState(null, "", address);
    show();
    goTo("cases");
  }
});

for (const button of document.querySelectorAll(".command button")) {
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(command); // A page served over plain HTTP has no clipboard.
      button.textContent = "Selected";
    }
    document.getElementById("status").textContent = button.textContent;
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

addEventListener("popstate", show);
show();
if (viewIn(location.hash).size) goTo("cases");
