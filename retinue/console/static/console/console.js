// What every page does. Each works without it, apart from keeping up to date.

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
const NOTICE_SECONDS = 5;

function timeFromNow(moment) {
  const seconds = (moment - Date.now()) / 1000;
  if (seconds <= 0 && seconds > -60) return "just now";
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= 2 * size) ?? UNITS.at(-1);
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / size), unit);
}

function tellTheTime() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    time.textContent = timeFromNow(moment);
    time.title = moment.toLocaleString();
  }
}

function letNoticesFade() {
  for (const notice of document.querySelectorAll(".notice.success")) setTimeout(() => notice.remove(), NOTICE_SECONDS * 1000);
}

setInterval(tellTheTime, 10_000);
tellTheTime();
letNoticesFade();
document.addEventListener("htmx:afterSwap", letNoticesFade);

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const isTooLarge = detail.xhr.status === 413;
  document.getElementById("offline").hidden = Boolean(detail.successful) || isTooLarge;
  if (detail.successful || detail.requestConfig.verb !== "post") return;
  const notice = Object.assign(document.createElement("p"), { className: "notice error" });
  notice.textContent = isTooLarge
    ? "Nothing was done, because that is too long. Shorten it, and try again."
    : "That may not have arrived. Reload the page, and see whether it still waits.";
  document.getElementById("notices").replaceChildren(notice);
});

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-dismiss]")) target.closest(".notice").remove();
  if (target.matches("[data-copy]")) {
    const source = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(source);
    await navigator.clipboard?.writeText(source.textContent).then(() => (target.textContent = "Copied"));
  }
});

// Refuse a file that is too large before it is sent.
document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const limit = Number(document.body.dataset.maxFileBytes);
  const size = target.files[0]?.size ?? 0;
  const inMegabytes = (bytes) => `${Math.ceil((10 * bytes) / 2 ** 20) / 10} MB`;
  const advice = `This file is ${inMegabytes(size)}, and a file can be up to ${inMegabytes(limit)}. Choose a smaller file.`;
  target.setCustomValidity(size > limit ? advice : "");
  target.parentElement.querySelector(".too-large")?.remove();
  if (size > limit) target.after(Object.assign(document.createElement("p"), { className: "error too-large", role: "alert", textContent: advice }));
});

document.addEventListener("submit", (event) => event.defaultPrevented || event.target.classList.add("sending"));
addEventListener("pageshow", () => document.querySelector(".sending")?.classList.remove("sending"));
