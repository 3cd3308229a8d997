// Adds rows to a form. Without this, a form offers one empty row each time it is shown.

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-add-row]")) return;
  const rows = target.closest(".row-list").querySelectorAll(":scope > .row");
  const last = rows[rows.length - 1];
  const next = last.id.replace(/\d+$/, (index) => Number(index) + 1);
  const row = last.cloneNode(true);
  for (const part of [row, ...row.querySelectorAll("*")]) {
    for (const name of ["id", "name", "for", "list", "aria-describedby"]) {
      if (part.hasAttribute(name)) part.setAttribute(name, part.getAttribute(name).replaceAll(last.id, next));
    }
  }
  row.querySelector("legend").textContent = last.querySelector("legend").textContent.replace(/\d+$/, rows.length + 1);
  last.after(row);
  empty(row);
  row.querySelector("input, select").focus();
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-remove-row]")) return;
  const row = target.closest(".row");
  const add = row.parentElement.querySelector("[data-add-row]");
  empty(row); // The server leaves out an empty row.
  row.hidden = row.nextElementSibling.matches(".row");
  add.focus();
  row.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("change", ({ target }) => target.matches("[data-submits]") && target.form.requestSubmit());

function empty(row) {
  for (const input of row.querySelectorAll("input, select, textarea")) {
    if (input.type === "checkbox") input.checked = false;
    else input.value = "";
  }
}

for (const button of document.querySelectorAll("[data-add-row], [data-remove-row]")) button.hidden = false;
