// Keeps what a member typed when their session or their form had expired, and puts it back when they return.
// The draft stays in this browser tab, and holds no password, secret or file. Nothing is sent by itself.

const KEY = "retinue-draft";
const NEVER_KEPT = "[type=password], [type=file], [type=search], [data-secret]";

const { member, method } = document.body.dataset;
// The server marks the message that says that a form was not carried out.
const saysUnsent = Boolean(document.querySelector(".unsent"));

const listForms = () => [...document.querySelectorAll("form[method=post]")];
// `form.action` would be the field, in a form that has a field of that name.
const getAddress = (form) => new URL(form.getAttribute("action") ?? "", location).href;
const isBox = (field) => field.matches("[type=checkbox], [type=radio]");
const listNamed = (form, name) => [...form.elements].filter((field) => field.name === name);

function isChanged(field) {
  if (isBox(field)) return field.checked !== field.defaultChecked;
  if (field.matches("select")) return field.selectedIndex !== Math.max(0, [...field.options].findLastIndex((one) => one.defaultSelected));
  return field.value !== field.defaultValue;
}

function isWorthKeeping(field) {
  if (!field.name || !field.matches("input, select, textarea") || field.matches(NEVER_KEPT)) return false;
  // A form that came back with an error shows what was typed as its defaults, so all of it is kept. So is `initial`,
  // which lets an Edit form tell what was typed from what someone else has changed since.
  if (method === "POST") return field.type !== "hidden" || field.name === "initial";
  return field.type !== "hidden" && isChanged(field);
}

function describe(field) {
  const { form, name, value, checked } = field;
  const isText = field.matches("textarea, input:not([type=hidden])") && !isBox(field);
  return { form: getAddress(form), name, place: listNamed(form, name).indexOf(field), value, checked, isText };
}

function putBack({ form: address, name, place, value, checked }) {
  const named = listForms().filter((form) => getAddress(form) === address).flatMap((form) => listNamed(form, name));
  const field = named.some(isBox) ? named.find((box) => box.value === value) : named[place];
  if (!field) return null;
  Object.assign(field, isBox(field) ? { checked } : { value });
  if (isChanged(field)) for (let part = field; (part = part.parentElement.closest("details")); ) part.open = true;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  return field;
}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function restore({ fields, wasUnsent }) {
  const found = fields.map(putBack);
  const first = found.find((field) => field && field.type !== "hidden");
  // Someone else may have dealt with the item meanwhile, so that its form is gone.
  const homeless = fields.filter((one, index) => !found[index] && one.isText && one.value.trim());
  if (homeless.length) {
    const texts = ["This page no longer has a place for what you typed:", ...homeless.map((one) => one.value)];
    document.querySelector("main").prepend(make("p", { className: "banner wait draft", textContent: texts.join("\n") }));
  } else {
    first?.scrollIntoView({ block: "center" });
  }
  const words = [wasUnsent && !saysUnsent && "Your last action was not carried out.", first && "What you typed is back, and has not been sent."];
  if (!words.some(Boolean)) return;
  const notice = make("p", { className: "notice warning", textContent: words.filter(Boolean).join(" ") });
  notice.append(make("button", { type: "button", className: "quiet", ariaLabel: "Dismiss", textContent: "\u00d7" }));
  notice.lastChild.dataset.dismiss = "";
  document.getElementById("notices").append(notice);
}

const draft = JSON.parse(sessionStorage.getItem(KEY));
if (member) {
  sessionStorage.removeItem(KEY);
  if (draft?.member === member && (draft.wasInterrupted || saysUnsent)) restore(draft);
  addEventListener("pagehide", () => {
    const fields = listForms().flatMap((form) => [...form.elements].filter(isWorthKeeping).map(describe));
    sessionStorage.setItem(KEY, JSON.stringify({ member, fields, wasSubmitted: Boolean(document.querySelector(".sending")) }));
  });
} else if (draft && (saysUnsent || (document.querySelector("[name=ended]") && !draft.wasSubmitted))) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...draft, wasInterrupted: true, wasUnsent: draft.wasUnsent || saysUnsent }));
} else if (!draft?.wasInterrupted) {
  sessionStorage.removeItem(KEY);
}
