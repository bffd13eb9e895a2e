import {download, element, fileNameOf, notify, start, withFiles} from './page.js';

const query = new URLSearchParams(location.search);
for (const id of ['prompt', 'tokens', 'temperature']) element(id).value = query.get(id) ?? element(id).value;
element('name').value = query.get('model') ?? '';

const {module, hasGpu} = await start('generate');
let isWriting = false;

/** What has the form of a Hugging Face name is sought there only if this site has no such file. */
async function fetchModel(name, tell) {
  const onHub = name.match(/^(\w[\w.-]*\/[\w.-]+)\/(.+\.gguf)$/i);
  const address = name.replace(/^(https:\/\/huggingface\.co\/[^/]+\/[^/]+)\/blob\//, '$1/resolve/');
  if (!onHub || (await fetch(name, {method: 'HEAD'})).ok) return download(address, tell);
  return download(`https://huggingface.co/${onHub[1]}/resolve/main/${onHub[2]}`, tell);
}

/** Gives whether the model is ready. */
async function load(name, getBlob) {
  const say = (words) => { element('model').textContent = words; };
  const megabytes = (bytes) => Math.ceil(bytes / 1e6).toLocaleString('en');
  module.stop();
  notify();
  element('run').disabled = element('choice').firstElementChild.disabled = true;
  try {
    say(`Loading ${name}…`);
    const blob = await getBlob((bytes, total) =>
      say(`Fetching ${name}: ${megabytes(bytes)}${total >= bytes ? ` of ${megabytes(total)}` : ''} MB`));
    say(`Loading ${name}…`);
    const context = await withFiles(module, new Map([[name, blob]]), () => module.load(name));
    say(`${name}: ${megabytes(blob.size)} MB, with room for ${context.toLocaleString('en')} tokens.`);
    element('run').disabled = false;
    return true;
  } catch (error) {
    say('No model is loaded.');
    notify(error);
    return false;
  } finally {
    element('choice').firstElementChild.disabled = false;
  }
}

async function loadNamed() {
  const name = element('name').value.trim();
  return load(fileNameOf(name), (tell) => fetchModel(name, tell));
}

async function write() {
  const [prompt, isChat] = [element('prompt').value, element('chat').checked];
  const began = performance.now();
  const read = await module.start(prompt, isChat, element('tokens').valueAsNumber, element('temperature').valueAsNumber);
  element('echo').textContent = isChat ? '' : prompt;
  element('output').textContent = element('speed').textContent = '';
  element('text').hidden = false;
  const tokens = [];
  for (let piece, first; (piece = await module.next());) {
    element('output').append(piece.text);
    if (piece.token === undefined) continue;
    tokens.push(piece.token);
    const now = performance.now();
    first ??= now;
    const rate = now > first ? `, at ${((tokens.length - 1) * 1000 / (now - first)).toFixed(1)} a second` : '';
    element('speed').textContent =
      `Read ${read} tokens in ${((first - began) / 1000).toFixed(2)} s. Wrote ${tokens.length}${rate}.`;
  }
  element('output').dataset.tokens = JSON.stringify(tokens);
}

element('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  if (isWriting) return module.stop();
  isWriting = true;
  element('run').textContent = 'Stop';
  delete element('output').dataset.tokens;
  notify();
  await write().catch(notify);
  element('run').textContent = 'Generate';
  isWriting = false;
});
element('choice').addEventListener('submit', (event) => {
  event.preventDefault();
  loadNamed().catch(notify);
});
element('pick').addEventListener('click', () => element('file').click());
element('file').addEventListener('change', () => {
  const [file] = element('file').files;
  element('file').value = '';
  if (file) load(file.name, () => file);
});

element('choice').firstElementChild.disabled = !hasGpu;
if (hasGpu && query.has('model') && await loadNamed().catch(notify) && query.has('prompt')) {
  element('form').requestSubmit();
}
