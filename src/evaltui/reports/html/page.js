"use strict";
const byId = (id) => document.getElementById(id);
const [filters, search, statusMenu, found, absent, exact] =
  ["filters", "search", "status", "found", "absent", "exact"].map(byId);
const cases = [...document.querySelectorAll("details.case")];
const absentIds = JSON.parse(absent.dataset.ids);
const texts = new Map();
const places = new Map(); // a mark of where each case that was put first belongs

// What the case holds, without the page's own words, which every case has.
function textOf(one) {
  if (!texts.has(one)) {
    const parts = one.querySelectorAll(":scope > summary, h4 a, .value, .why, .question, .remark, code");
    texts.set(one, [...parts].map((part) => part.textContent).join("\n").toLowerCase());
  }
  return texts.get(one);
}

const isNamed = (query, ...names) => names.some((name) => name.trim().toLowerCase() === query);

function putExactFirst(query) {
  for (const [one, place] of places) place.replaceWith(one);
  places.clear();
  for (const one of query ? cases : []) {
    if (!isNamed(query, one.dataset.id, one.querySelector("summary b").textContent)) continue;
    places.set(one, document.createComment(""));
    one.replaceWith(places.get(one));
    exact.append(one);
  }
}

// Says why a case with this id is not on the page, for each check that has one.
function whyAbsent(query) {
  const lines = [];
  for (const [status, checks] of Object.entries(query ? absentIds : {})) {
    for (const [check, ids] of Object.entries(checks)) {
      for (const id of ids.filter((id) => isNamed(query, id, `${check}/${id}`))) {
        const [key, { same, why }] = [check === "default" ? id : `${check}/${id}`, absent.dataset];
        lines.push(status === same
          ? `${key} ${why}, so it is not listed. A report made with --all or --case ${key} shows it.`
          : `${key} (${status}) is not on this page. A report made with --case ${key} shows it.`);
      }
    }
  }
  return lines.join("\n");
}

function filter() {
  const query = search.value.trim().toLowerCase();
  const words = query.split(/\s+/).filter(Boolean);
  for (const one of cases) {
    const hasStatus = !statusMenu.value || one.dataset.status === statusMenu.value;
    one.hidden = !(hasStatus && words.every((word) => textOf(one).includes(word)));
  }
  putExactFirst(query);
  absent.textContent = whyAbsent(query);
  const folded = byId("chance");
  if (folded && (words.length || statusMenu.value)) folded.open = true;
  found.textContent = `${cases.filter((one) => !one.hidden).length} of ${cases.length} shown`;
}

// How much of the window's top the filters cover. On a phone they scroll away.
function covered() {
  return getComputedStyle(filters).position === "sticky" ? filters.offsetHeight : 0;
}

function reveal(target) {
  const heading = target.closest("details.case")?.querySelector("summary");
  if (heading) target.style.scrollMarginTop = `${covered() + heading.offsetHeight + 12}px`;
  target.scrollIntoView();
}

function showFromTheTop() {
  filter();
  const under = covered() - absent.getBoundingClientRect().top;
  if (under > 0) scrollBy(0, -under);
}

// A link to a field that no longer moves leads to its case, and one to an absent case says why.
function follow(hash) {
  const id = hash.slice(1);
  const target = byId(id) ?? byId(id.split(":")[0]);
  if (!target) return explain(id.split(":")[0]);
  if (target.closest("[hidden]")) {
    search.value = statusMenu.value = "";
    filter();
  }
  for (let at = target.closest("details"); at; at = at.parentElement.closest("details")) {
    at.open = true;
  }
  reveal(target);
}

function explain(anchor) {
  let key;
  try {
    key = decodeURIComponent(anchor);
  } catch {
    return; // The link was cut in the middle of an escape.
  }
  if (!whyAbsent(key.toLowerCase())) return;
  search.value = key;
  filter();
  byId("cases").scrollIntoView();
}

search.addEventListener("input", showFromTheTop);
statusMenu.addEventListener("change", showFromTheTop);
byId("unfold").addEventListener("click", () => {
  const shown = cases.filter((one) => !one.hidden);
  const open = shown.some((one) => !one.open);
  for (const one of shown) one.open = open;
});
addEventListener("hashchange", () => follow(location.hash));
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.hash === location.hash) follow(link.hash); // the same link again changes no hash
});
filters.hidden = false;
new ResizeObserver(() => byId("cases").style.setProperty("--filters", `${covered()}px`)).observe(filters);
filter();
follow(location.hash);
