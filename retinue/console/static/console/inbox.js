// Keeps the inbox up to date, and gives it keys.

const POLL_MILLISECONDS = 2000;
// A card that has just appeared or moved takes no tap and no key, which were meant for what was there before.
const SETTLE_MILLISECONDS = 800;

// Letters that come amid other typing are words that have missed their field, and no shortcuts.
const TYPING_MILLISECONDS = 1500;

const cards = () => [...document.querySelectorAll(".card")];
// "Select all" leaves out a card that has a warning, such as a later message from the customer.
const plainChecks = () => [...document.querySelectorAll("[name=selected]:not([data-needs-reading])")];
const isAllSelected = () => plainChecks().every((box) => box.checked);
const placeOf = (card) => Math.round(card.querySelector(".decide")?.getBoundingClientRect().top ?? 0);
const refresh = () => document.hidden || htmx.trigger(document.body, "refresh");

function settle(card) {
  const controls = card.querySelector(".decide");
  if (!controls || controls.querySelector("textarea:focus")) return;
  if (controls.contains(document.activeElement)) card.focus({ preventScroll: true });
  controls.inert = true;
  clearTimeout(card.settling);
  card.settling = setTimeout(() => (controls.inert = false), SETTLE_MILLISECONDS);
}

function countSelected() {
  const count = document.querySelectorAll("[name=selected]:checked").length;
  document.getElementById("bulk").hidden = !count;
  document.querySelector("[data-count]").textContent = count;
  const selectAll = document.querySelector("[data-select-all]");
  if (!selectAll) return;
  selectAll.hidden = plainChecks().length < 2;
  selectAll.textContent = isAllSelected() ? "Select none" : `Select all ${plainChecks().length} quick checks here`;
}

function unfold(card) {
  const fold = card?.querySelector(".fold:not([open])");
  if (!fold) return;
  fold.open = true;
  settle(card);
}

function carryDraft(from, to) {
  for (const field of from.querySelectorAll("textarea")) {
    const same = field.value && to.querySelector(`form[action="${field.form.getAttribute("action")}"] textarea`);
    if (!same) continue;
    same.value = field.value;
    same.closest("details")?.setAttribute("open", "");
  }
}

let before = new Map();
let focused = -1;
let typedAt = -Infinity;
let askedToConfirm = null;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "cards") return;
  // A card is never taken from under someone who is typing in it.
  const typedIn = document.querySelector("#cards textarea:focus")?.closest(".card");
  if (typedIn && detail.shouldSwap && !detail.serverResponse.includes(`id="${typedIn.id}"`)) {
    typedIn.querySelector("[data-overtaken]").hidden = false;
    detail.shouldSwap = false;
  }
  before = new Map(cards().map((card) => [card.dataset.item, { card, place: placeOf(card) }]));
  focused = cards().indexOf(document.activeElement.closest(".card"));
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id !== "cards") return;
  for (const card of cards()) {
    const earlier = before.get(card.dataset.item);
    if (!earlier || earlier.card === card) continue;
    const wasFlagged = !earlier.card.querySelector("[data-changed]").hidden;
    card.querySelector("[data-changed]").hidden = !wasFlagged && earlier.card.dataset.revision === card.dataset.revision;
    if (earlier.card.dataset.revision === card.dataset.revision || card.dataset.gate) carryDraft(earlier.card, card);
  }
  for (const card of cards()) if (before.get(card.dataset.item)?.card.querySelector(".fold[open]")) unfold(card);
  if (cards()[0]?.dataset.item !== [...before.keys()][0]) unfold(cards()[0]);
  if (focused >= 0 && !document.activeElement.closest(".card")) (cards()[focused] ?? cards().at(-1))?.focus();
  for (const card of cards()) {
    const earlier = before.get(card.dataset.item);
    if (earlier?.card !== card || earlier.place !== placeOf(card)) settle(card);
  }
  countSelected();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.key.length > 1) return;
  const card = event.target.closest(".card");
  const key = event.key.toLowerCase();
  if (key === " " && event.target === askedToConfirm) card.focus();
  const isInField = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isInField || !"jkarex".includes(key) || event.timeStamp - typedAt < TYPING_MILLISECONDS) {
    typedAt = event.timeStamp;
    return;
  }
  if (key === "j" || key === "k") {
    const next = cards()[card ? cards().indexOf(card) + (key === "j" ? 1 : -1) : 0];
    unfold(next);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "start" });
  } else if (card && !card.querySelector(".decide")?.inert) {
    const control = card.querySelector(`[data-key=${key}]`);
    if (!control) return;
    if (control.closest(".fold:not([open])")) return unfold(card); // Nothing is decided unread.
    event.preventDefault();
    // A review takes Enter as well.
    askedToConfirm = control.matches("button") ? control : null;
    if (control.matches("textarea") || (key === "a" && card.dataset.gate === "review")) return control.focus();
    control.click();
    if (control.matches("summary")) control.parentElement.querySelector("textarea").focus();
  }
});

document.addEventListener("submit", ({ target }) => target.querySelector("textarea:focus")?.blur(), true);
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-select-all]")) return;
  if (isAllSelected()) for (const box of document.querySelectorAll("[name=selected]")) box.checked = false;
  else for (const box of plainChecks()) box.checked = true;
  countSelected();
});
document.addEventListener("change", countSelected);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, POLL_MILLISECONDS);
countSelected();
