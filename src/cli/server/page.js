// The chat page. What the user and the model write only ever becomes text nodes.

const [title, key, log, form, message, send, clear] = ["model", "key", "log", "form", "message", "send", "clear"].map(
  (id) => document.getElementById(id),
);
let messages = [];
let answering = null;

function show(kind, text = "") {
  const block = log.appendChild(document.createElement("div"));
  block.className = kind;
  block.textContent = text;
  log.scrollTop = log.scrollHeight;
  return block;
}

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json" };
  if (key.value) headers.Authorization = `Bearer ${key.value}`;
  const response = await fetch(path, { ...options, headers });
  if (response.status === 401) key.hidden = false;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

async function* choices(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let held = ""; ; ) {
    const { value, done } = await reader.read();
    if (done) throw new Error("the server closed the connection");
    const events = (held + value).split("\n\n");
    held = events.pop();
    for (const data of events.map((event) => event.slice("data: ".length))) {
      if (data === "[DONE]") return;
      const chunk = JSON.parse(data);
      if (chunk.error) throw new Error(chunk.error.message);
      yield* chunk.choices;
    }
  }
}

async function answer(question) {
  const conversation = messages;
  const asked = show("user", question);
  const blocks = {};
  const unshown = { thought: "", assistant: "" };
  // A GPU can send thousands of tokens a second, which is too many to lay out one by one.
  const catchUp = () => {
    const follows = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    for (const [kind, text] of Object.entries(unshown)) {
      if (text && conversation === messages) (blocks[kind] ??= show(kind)).append(text);
      unshown[kind] = "";
    }
    if (follows) log.scrollTop = log.scrollHeight;
  };
  const timer = setInterval(catchUp, 30);
  let remark = null;
  answering = new AbortController();
  send.textContent = "Stop";
  try {
    const request = { messages: [...conversation, { role: "user", content: question }], stream: true };
    const body = JSON.stringify({ ...request, temperature: 0.8, min_p: 0.05 });
    const response = await call("v1/chat/completions", { method: "POST", body, signal: answering.signal });
    for await (const { delta, finish_reason } of choices(response)) {
      unshown.thought += delta.reasoning_content ?? "";
      unshown.assistant += delta.content ?? "";
      if (finish_reason === "length") remark = ["note", "The conversation has filled the model's context."];
    }
  } catch (error) {
    if (error.name !== "AbortError") remark = ["error", error.message];
  }
  clearInterval(timer);
  catchUp();
  if (remark) show(...remark);
  if (blocks.assistant) {
    conversation.push({ role: "user", content: question }, { role: "assistant", content: blocks.assistant.textContent });
  } else if (!message.value) {
    asked.remove();
    message.value = question;
  }
  answering = null;
  send.textContent = "Send";
}

async function name() {
  const models = await call("v1/models").catch(() => null);
  if (models) title.textContent = (await models.json()).data[0].id;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const question = message.value;
  if (answering) return answering.abort();
  if (!question.trim()) return;
  message.value = "";
  answer(question);
});
message.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!answering) form.requestSubmit();
});
clear.addEventListener("click", () => {
  answering?.abort();
  messages = [];
  log.replaceChildren();
  message.focus();
});
key.addEventListener("change", name);
name();
