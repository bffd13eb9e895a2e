// What the pages share: starting a module, telling of errors, and bringing files to the C++ side.

export const element = (id) => document.getElementById(id);

/** More than this cannot be held in one array in every browser. */
const mostBytes = 2_000_000_000;

let withoutGpu = '';

/** Shows an error, or with none takes the last away. That there is no GPU is always said. */
export function notify(error) {
  const words = [withoutGpu, error?.message ?? error].filter(Boolean).join('\n\n');
  element('notice').textContent = words;
  element('notice').hidden = !words;
}

/** Gives the module, which is null if it does not start, and whether it has a GPU. */
export async function start(name) {
  let module = null;
  try {
    module = await (await import(`./modules/${name}.js`)).default();
    element('device').textContent = `GPU: ${await module.describeDevice()}.`;
    return {module, hasGpu: true};
  } catch (error) {
    withoutGpu = module || !navigator.gpu
      ? `This page needs WebGPU, and ${module ? error.message.replace('webgpu: ', '') : 'this browser has none'}. ` +
        'Try a current browser, with its hardware acceleration turned on.'
      : `This page could not start: ${error.message}`;
    notify();
    return {module, hasGpu: false};
  }
}

function checkSize(name, bytes) {
  if (bytes > mostBytes) throw new Error(`${name} is larger than the 2 GB that this page can hold`);
}

/** `tell(bytes, total)` hears of progress. The total is 0 if it is not known. */
export async function download(address, tell = () => {}) {
  const response = await fetch(address).catch(() => {
    throw new Error(`${address} cannot be fetched: its server did not answer, or does not let other sites read it`);
  });
  if (!response.ok) throw new Error(`${address} cannot be fetched: its server answers ${response.status}`);
  const total = Number(response.headers.get('Content-Length'));
  checkSize(address, total);
  const parts = [];
  let bytes = 0;
  for (const reader = response.body.getReader(); ;) {
    const {done, value} = await reader.read();
    if (done) break;
    parts.push(value);
    checkSize(address, bytes += value.length);
    tell(bytes, total);
  }
  return new Blob(parts);
}

export function fileNameOf(address) {
  const name = new URL(address, location.href).pathname.split('/').pop() || 'file';
  try {
    return decodeURIComponent(name).replaceAll('/', '_');
  } catch {
    return name;
  }
}

let folders = 0;

/** While `use` runs, the C++ side's working folder holds `files`, a map from relative paths to blobs. */
export async function withFiles({FS}, files, use) {
  const folder = `/given/${++folders}`;
  const paths = [];
  try {
    for (const [name, blob] of files) {
      checkSize(name, blob.size);
      const path = `${folder}/${name}`;
      const bytes = new Uint8Array(await blob.arrayBuffer());
      FS.mkdirTree(path.slice(0, path.lastIndexOf('/')));
      FS.writeFile(path, bytes, {canOwn: true});
      paths.push(path);
    }
    FS.chdir(folder);
    return await use();
  } finally {
    for (const path of paths.filter((each) => FS.analyzePath(each).exists)) FS.unlink(path);
  }
}
