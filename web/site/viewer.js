import {element, notify, start, withFiles} from './page.js';
import {droppedFiles, fetchedFiles, pickedFiles, sceneAmong} from './scene_files.js';
import {steer} from './steering.js';

const canvas = element('view');
/** Every WebGPU device has textures with sides this long. */
const longestSide = 8192;

// A file that is dropped early would otherwise replace the page.
for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());
const {module, hasGpu} = await start('viewer');

const clip = {seconds: 0, length: 0, isPlaying: false};
let hasScene = false;
let isStale = false;
let isDrawing = false;
let opening = Promise.resolve();

/** One frame at a time, and none while nothing changes. */
async function redraw() {
  isStale = true;
  if (isDrawing || !hasScene || !hasGpu) return;
  isDrawing = true;
  try {
    for (let last; isStale || clip.isPlaying;) {
      const now = await new Promise(requestAnimationFrame);
      if (clip.isPlaying) clip.seconds = (clip.seconds + (now - (last ?? now)) / 1000) % clip.length;
      last = now;
      isStale = false;
      const {clientWidth, clientHeight} = canvas;
      const scale = Math.min(devicePixelRatio, longestSide / Math.max(clientWidth, clientHeight, 1));
      const [width, height] = [Math.round(clientWidth * scale), Math.round(clientHeight * scale)];
      const pixels = await module.draw('#view', width, height, clip.seconds);
      if (pixels) Object.assign(canvas, {width, height}).getContext('2d').putImageData(new ImageData(pixels, width), 0, 0);
    }
  } catch (error) {
    notify(error);
  }
  isDrawing = false;
}

function play(isPlaying) {
  clip.isPlaying = isPlaying && clip.length > 0;
  element('play').hidden = !hasGpu || clip.length === 0;
  element('play').textContent = clip.isPlaying ? 'Pause' : 'Play';
  redraw();
}

async function show(files) {
  const path = sceneAmong(files);
  const facts = await withFiles(module, files, () => module.open(path));
  notify(facts.warnings.join('\n'));
  element('facts').textContent = `${path.split('/').pop()}: ${facts.triangles.toLocaleString('en')} triangles`;
  element('hint').hidden = hasGpu;
  element('frame').disabled = !hasGpu;
  hasScene = true;
  Object.assign(clip, {seconds: 0, length: facts.seconds});
  play(!matchMedia('(prefers-reduced-motion)').matches);
}

/** `files` may be a promise. Scenes open in the order in which they were given. */
function open(files) {
  opening = Promise.all([files, opening]).then(([given]) => show(given)).catch(notify);
}

if (module) {
  const highlight = (isOn) => element('stage').classList.toggle('is-target', isOn);
  addEventListener('dragover', () => highlight(true));
  addEventListener('dragleave', () => highlight(false));
  addEventListener('drop', (event) => {
    highlight(false);
    open(droppedFiles(event.dataTransfer));
  });
  element('pick').disabled = false;
  element('pick').addEventListener('click', () => element('file').click());
  element('file').addEventListener('change', () => {
    if (element('file').files.length) open(pickedFiles(element('file').files));
    element('file').value = '';
  });
  element('play').addEventListener('click', () => play(!clip.isPlaying));
  element('frame').addEventListener('click', () => {
    module.frameAll();
    redraw();
  });
  steer(canvas, module, redraw);
  new ResizeObserver(redraw).observe(canvas);
  const named = new URLSearchParams(location.search).get('model');
  if (named) open(fetchedFiles(named));
}
