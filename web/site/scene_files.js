// A scene and the files that it names, as a map from relative paths to blobs.

import {download, fileNameOf} from './page.js';

const mostFiles = 10_000;

async function addEntry(entry, files) {
  if (files.size >= mostFiles) throw new Error(`more than ${mostFiles.toLocaleString('en')} files were dropped`);
  if (entry.isFile) {
    files.set(entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject)));
    return;
  }
  const reader = entry.createReader();
  // Each call gives some more, until one gives none.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    for (const each of some) await addEntry(each, files);
  }
}

export const pickedFiles = (list) => new Map([...list].map((file) => [file.name, file]));

export async function droppedFiles(transfer) {
  // The items are gone once the event's handler has returned.
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return pickedFiles(transfer.files);
  const files = new Map();
  for (const entry of entries) await addEntry(entry, files);
  return files;
}

/** What a .gltf names beside or below itself. The C++ reader tells of whatever is wrong with the file. */
async function linkedPaths(blob) {
  try {
    const {buffers = [], images = []} = JSON.parse(await blob.text());
    const paths = [...buffers, ...images].filter(({uri}) => uri).map(({uri}) => decodeURIComponent(uri));
    return paths.filter((path) => !/^([a-z][\w+.-]*:|\/)|(^|\/)\.\.(\/|$)/i.test(path)).slice(0, mostFiles);
  } catch {
    return [];
  }
}

export async function fetchedFiles(address) {
  const [name, blob] = [fileNameOf(address), await download(address)];
  const files = new Map([[name, blob]]);
  const fetchLinked = async (path) => {
    const linked = new URL(path.split('/').map(encodeURIComponent).join('/'), new URL(address, location.href));
    await download(linked).then((part) => files.set(path, part), () => {});
  };
  if (/\.gltf$/i.test(name)) await Promise.all((await linkedPaths(blob)).map(fetchLinked));
  return files;
}

/** The least deep that is named as a scene, or else the only one. */
export function sceneAmong(files) {
  const paths = [...files.keys()].sort((a, b) => a.split('/').length - b.split('/').length || a.localeCompare(b));
  const scene = paths.find((path) => /\.(glb|gltf|obj)$/i.test(path)) ?? (paths.length === 1 && paths[0]);
  if (!scene) throw new Error('there is no .glb, .gltf or .obj among these files');
  return scene;
}
