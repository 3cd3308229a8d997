// Sends the customer's messages to the shop's back end, and follows one stream for the whole thread.

const SPEAKERS = { message: "You", answer: "Assistant", question: "Assistant", reply: "Our team" };
const STATUSES = {
  waiting_for_approval: "A colleague is checking your request. You can still write.",
  needs_human: "A colleague will be with you shortly.",
  failed: "Something went wrong. Please write again.",
};
const RUN_EVENTS = ["created", "started", "continued", "resumed", "completed", "cancelled", ...Object.keys(STATUSES)];

const [said, statusLine, form] = ["#said", "#status", "form"].map((selector) => document.querySelector(selector));
let state = {};
let stream = null;

function show(kind, text) {
  const bubble = Object.assign(document.createElement("p"), { className: kind });
  bubble.append(Object.assign(document.createElement("small"), { textContent: SPEAKERS[kind] }), text);
  said.append(bubble);
  form.scrollIntoView({ block: "nearest" });
  return bubble;
}

function update(changes) {
  state = { ...state, ...changes };
  statusLine.textContent = state.is_taken_over ? "You are talking to a person." : (STATUSES[state.status] ?? "");
}

async function connect() {
  const conversation = await fetch("/conversation").then((response) => response.json());
  if (!conversation) return;
  said.replaceChildren();
  for (const { kind, text } of conversation.said) show(kind, text);
  update(conversation);
  stream?.close();
  stream = new EventSource(conversation.stream);
  const on = (type, act) => stream.addEventListener(type, (event) => act(JSON.parse(event.data).data));
  on("model.replied", ({ text }) => show("answer", text));
  on("run.waiting_for_input", ({ question }) => show("question", question));
  on("conversation.replied", ({ text }) => show("reply", text));
  on("conversation.taken_over", () => update({ is_taken_over: true }));
  for (const end of ["handed_back", "closed"]) on(`conversation.${end}`, () => update({ is_taken_over: false }));
  for (const name of RUN_EVENTS) on(`run.${name}`, update);
  // The browser resumes a broken stream by itself. It gives up once the token has expired, so get a new token.
  stream.onerror = () => stream.readyState === EventSource.CLOSED && reconnect();
}

const reconnect = () => setTimeout(() => connect().catch(reconnect), 1000);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = form.text.value.trim();
  if (!text) return;
  const bubble = show("message", text);
  form.reset();
  const response = await fetch("/messages", { method: "POST", body: JSON.stringify({ text }) }).catch(() => null);
  if (!response?.ok) {
    bubble.remove();
    [form.text.value, statusLine.textContent] = [text, "Your message was not sent. Please try again."];
  } else if (!stream) {
    connect().catch(reconnect);
  }
});

connect().catch(reconnect);
