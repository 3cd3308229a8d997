// Follows a run's stream: live text goes into the draft, and any other event fetches the timeline again.

const ENDINGS = ["completed", "failed", "cancelled"];
const GATHER_MILLISECONDS = 200;

const url = document.querySelector("[data-stream]")?.dataset.stream;
const draft = document.getElementById("draft");
let fetching = null;
let isDraftDone = false;
let wasAtEnd = false;

function refreshSoon() {
  fetching ??= setTimeout(() => {
    fetching = null;
    htmx.trigger(document.body, "refresh");
  }, GATHER_MILLISECONDS);
}

function clearDraft() {
  [draft.textContent, draft.hidden, isDraftDone] = ["", true, false];
}

if (url) {
  const stream = new EventSource(url);
  stream.onopen = stream.onerror = refreshSoon;
  stream.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (event.type !== "model.delta") {
      isDraftDone ||= event.type.startsWith("model.");
      return refreshSoon();
    }
    if (isDraftDone) clearDraft();
    draft.append(event.data.text.replace(/\p{Bidi_Control}/gu, "\ufffd"));
    draft.hidden = false;
  };
  // A browser gives a stream up for good after an error status.
  const poll = setInterval(() => stream.readyState === EventSource.CLOSED && refreshSoon(), 3000);

  document.addEventListener("htmx:beforeSwap", () => {
    const { bottom } = document.querySelector(".talk").getBoundingClientRect();
    wasAtEnd = bottom > 0 && bottom < innerHeight;
  });
  document.addEventListener("htmx:afterSwap", () => {
    if (isDraftDone) clearDraft();
    if (wasAtEnd) document.querySelector(".talk").scrollIntoView({ block: "nearest" });
    const { status, settling } = document.getElementById("live").dataset;
    if (ENDINGS.includes(status)) {
      stream.close();
      // An action that was being sent when the run ended gets its result after the stream's last event.
      if (settling === undefined) clearInterval(poll);
      clearDraft();
    }
  });
}
