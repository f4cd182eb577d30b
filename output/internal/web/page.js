// Adds zoom, sorting, search and copying to a page that already reads without them.
// Names come from strangers: they are only ever read and set as text.

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | null>} [properties]
 */
function make(tag, properties) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  return element;
}

/**
 * @param {Event} event
 * @param {string} selector
 */
function target(event, selector) {
  return /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(selector));
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain HTTP, or in a sandboxed frame, has no clipboard API.
    document.addEventListener("copy", (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    }, { once: true });
    return document.execCommand("copy");
  }
}

function addCopyButtons() {
  const status = make("div", { className: "toast", role: "status" });
  document.body.append(status);
  let timer = 0;
  for (const source of all(document, "[data-copy]")) {
    const label = `Copy ${source.dataset.copy}`;
    source.after(make("button", { className: "copy", title: label, ariaLabel: label }));
  }
  document.addEventListener("click", async (event) => {
    const source = target(event, ".copy")?.previousElementSibling;
    if (!source) return;
    status.textContent = (await copy(source.textContent)) ? "Copied" : "The browser did not allow copying";
    clearTimeout(timer);
    timer = setTimeout(() => status.replaceChildren(), 1500);
  });
}

/**
 * Sorts by a column: figures largest first, words from A, and the other way round if it already was.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} title
 */
function sortRows(rows, title) {
  const column = title.cellIndex;
  const figures = rows.some((row) => row.cells[column].dataset.v);
  const ascending = title.ariaSort ? title.ariaSort === "descending" : !figures;
  for (const other of title.parentElement?.children ?? []) other.ariaSort = null;
  title.ariaSort = ascending ? "ascending" : "descending";
  const words = new Intl.Collator("en", { numeric: true });
  rows.sort((first, second) => {
    const a = first.cells[column], b = second.cells[column];
    const emptyLast = Number(!a.textContent.trim()) - Number(!b.textContent.trim());
    const order = figures ? Number(a.dataset.v) - Number(b.dataset.v) : words.compare(a.textContent, b.textContent);
    return emptyLast || (ascending ? order : -order) || 0;
  });
}

/**
 * Makes a button for each value of a column.
 * @param {string[]} values
 * @param {(value: string) => void} choose is given "" for all of them
 */
function facetButtons(values, choose) {
  const group = make("div", { className: "facets", role: "group", ariaLabel: "Filter" });
  for (const value of values.length > 1 ? ["", ...values] : []) {
    const button = make("button", { textContent: value || "all", ariaPressed: String(!value) });
    button.onclick = () => {
      for (const other of group.children) other.ariaPressed = String(other === button);
      choose(value);
    };
    group.append(button);
  }
  return group;
}

/**
 * Drops minor columns, the last first, until a table fits its frame, and then lets any text wrap.
 * @param {HTMLElement} frame
 * @param {HTMLTableElement} table
 */
function fit(frame, table) {
  for (const cell of all(table, ".dropped")) cell.classList.remove("dropped");
  table.classList.remove("wrapped");
  const tooWide = () => table.offsetWidth > frame.clientWidth;
  const minor = [...table.rows[0].cells].filter((title) => title.matches(".m"));
  for (const title of minor.reverse()) {
    if (!tooWide()) return;
    for (const row of table.rows) row.cells[title.cellIndex].classList.add("dropped");
  }
  table.classList.toggle("wrapped", tooWide());
}

/**
 * Returns what a search looks at: a row's names, or else its first cell.
 * @param {HTMLTableRowElement} row
 */
function namesOf(row) {
  const names = all(row, ".name");
  return (names.length ? names : [row.cells[0]]).map((name) => name.textContent.toLowerCase());
}

/**
 * Says how to find a part of a name in the whole dump.
 * @param {string} part
 */
function searchHint(part) {
  const glob = part.replace(/[\\?[\]]/g, "\\$&").replaceAll("'", "'\\''");
  const command = document.getElementById("search-command")?.textContent;
  const everyKey = command ? [" For every key: ", make("code", { textContent: `${command} '*${glob}*'` })] : [];
  return ["This searches only the rows in the page.", ...everyKey];
}

/** @param {HTMLElement} frame */
function enhanceTable(frame) {
  const table = /** @type {HTMLTableElement} */ (frame.querySelector("table"));
  let width = 0;
  new ResizeObserver(() => {
    if (width === frame.clientWidth) return;
    width = frame.clientWidth;
    requestAnimationFrame(() => fit(frame, table));
  }).observe(frame);
  fit(frame, table);
  const rows = [...table.tBodies[0].rows];
  if (rows.length < 2) return;
  const titles = [...table.rows[0].cells];
  const facet = titles.findIndex((title) => "facet" in title.dataset);
  const facetOf = (/** @type {HTMLTableRowElement} */ row) => row.cells[facet]?.textContent.trim() ?? "";
  const few = frame.closest(".grid") ? 6 : 10;
  const long = rows.length > few + 5;
  const search = make("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${table.ariaLabel}` });
  const count = make("span", { role: "status" });
  const more = make("button");
  const hint = make("p", { className: "caption hint" });
  const listsKeys = table.querySelector("[data-copy]") !== null;
  let chosen = "", expanded = !long;

  function show() {
    const typed = search.value.trim(), wanted = typed.toLowerCase();
    const found = rows.filter((row) => (!chosen || facetOf(row) === chosen) && namesOf(row).some((name) => name.includes(wanted)));
    const shown = new Set(expanded ? found : found.slice(0, few));
    for (const row of rows) row.hidden = !shown.has(row);
    count.textContent = found.length ? `${shown.size} of ${found.length} rows` : "No listed row matches";
    // The tools do not print, so a caption names the filter.
    const filters = [typed && `name contains “${typed}”`, chosen && `${titles[facet].textContent.toLowerCase()} is ${chosen}`].filter(Boolean);
    table.deleteCaption();
    if (filters.length) table.createCaption().textContent = `Filtered to ${found.length} of ${rows.length} rows: ${filters.join(", ")}`;
    hint.replaceChildren(...(typed && listsKeys ? searchHint(typed) : []));
    more.textContent = expanded ? "Show fewer" : "Show all";
    more.hidden = !long || found.length <= few;
    fit(frame, table);
  }

  for (const title of titles) {
    const button = make("button", { textContent: title.textContent });
    button.onclick = () => {
      sortRows(rows, title);
      table.tBodies[0].append(...rows);
      show();
    };
    title.replaceChildren(button);
  }
  if (!long && (facet < 0 || rows.length < 5)) return;
  search.oninput = show;
  more.onclick = () => {
    expanded = !expanded;
    show();
    if (!expanded) more.scrollIntoView({ block: "nearest" });
  };
  const tools = make("div", { className: "tools" });
  tools.append(search, facetButtons([...new Set(rows.map(facetOf))], (value) => {
    chosen = value;
    show();
  }));
  const foot = make("div", { className: "foot" });
  foot.append(count, more);
  frame.prepend(tools);
  frame.append(foot, hint);
  show();
}

/** @param {HTMLElement} map */
function enhanceTreemap(map) {
  const panels = all(map, ".panel");
  const [crumbs] = all(map, ".crumbs");
  const parentOf = (/** @type {number} */ tile) => Number(panels[tile].dataset.parent);
  const pathTo = (/** @type {number} */ tile) => {
    const path = [];
    for (let step = tile; step >= 0; step = parentOf(step)) path.unshift(step);
    return path;
  };
  let current = 0, rewinding = false;
  /**
   * The tile of each entry in the browser's history, up to the present one, which holds this list.
   * @type {number[]}
   */
  let trail = history.state?.every((/** @type {number} */ tile) => panels[tile]) ? history.state : [0];

  /** @param {number} tile */
  function choose(tile) {
    current = tile;
    const view = document.getElementById(`view-${tile}`) ?? document.getElementById(`view-${parentOf(tile)}`);
    for (const other of all(map, ".view")) other.hidden = other !== view;
    for (const panel of panels) panel.hidden = panel !== panels[tile];
    for (const area of all(map, ".tile")) area.classList.toggle("chosen", Number(area.dataset.tile) === tile);
    crumbs.replaceChildren();
    for (const step of pathTo(tile)) {
      const crumb = make("button", { ariaCurrent: step === tile ? "location" : null });
      crumb.append(make("bdi", { textContent: all(panels[step], "h3")[0].textContent }));
      crumb.dataset.tile = String(step);
      crumbs.append(crumb);
    }
    if (tile === 0) crumbs.append(make("small", { textContent: "Choose an area to look inside" }));
  }

  // Gives the history an entry for each level down to the current tile, so that Back goes one level up.
  function record() {
    const path = pathTo(current);
    const last = trail.findLastIndex((tile) => path.includes(tile));
    rewinding = last < trail.length - 1;
    if (rewinding) history.go(last - trail.length + 1);
    else for (const tile of path.slice(path.indexOf(trail[last]) + 1)) history.pushState((trail = [...trail, tile]), "");
  }

  /** @param {number} tile */
  function visit(tile) {
    choose(tile);
    if (!rewinding) record();
    all(panels[tile], "h3")[0].focus({ preventScroll: true });
  }

  for (const area of all(map, ".tile")) area.title = all(area, "p")[0].textContent;
  map.addEventListener("click", (event) => {
    const area = target(event, "[data-tile]");
    if (area) visit(Number(area.dataset.tile));
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && current > 0 && !target(event, "input:not(:placeholder-shown)")) visit(parentOf(current));
  });
  window.addEventListener("popstate", () => {
    trail = history.state ?? [...trail, current]; // a link to a section makes an entry with no state
    history.replaceState(trail, "");
    if (rewinding) record();
    else choose(trail[trail.length - 1]);
  });
  history.replaceState(trail, "");
  choose(trail[trail.length - 1]);
}

document.documentElement.classList.add("scripted");
all(document, ".table").forEach(enhanceTable);
all(document, ".treemap").forEach(enhanceTreemap);
for (const notice of all(document, "#stale")) notice.hidden = Date.now() / 1000 - Number(notice.dataset.at) < 2 * 86400;
addCopyButtons();
