import {download, element, notify, start} from './page.js';

const title = document.title;
const setting = (id) => 2 ** element(id).valueAsNumber;
const show = (id, words) => { element(id).textContent = words; };
const rounded = (number) => number >= 10 ? Math.round(number).toLocaleString('en') : number.toPrecision(2);

let worker = null;
let latestRun = 0;

async function timeKernel(module, input, iterations) {
  // The first launch compiles the shader.
  await module.iterate(input.subarray(0, 1), 1);
  const start = performance.now();
  const values = await module.iterate(input, iterations);
  return {values, milliseconds: performance.now() - start};
}

/** Never settles if a later run takes its place. */
function timeScript(values, iterations) {
  worker = new Worker('compute_worker.js');
  worker.postMessage({values, iterations}, [values.buffer]);
  return new Promise((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => reject(new Error(event.message ?? 'the JavaScript worker did not start'));
  });
}

/** A NaN on either side gives NaN. */
function largestDifference(ours, theirs) {
  let largest = ours.length === theirs.length ? 0 : NaN;
  for (let i = 0; i < ours.length; ++i) largest = Math.max(largest, Math.abs(ours[i] - theirs[i]));
  return largest;
}

async function run(module) {
  const thisRun = ++latestRun;
  worker?.terminate();
  notify();
  document.title = title;
  for (const id of ['kernel-time', 'script-time', 'ratio']) show(id, '…');
  show('agreement', '');

  const iterations = setting('iterations');
  const input = new Float32Array(setting('elements')).map((_, i) => i % 1021 / 2042);
  const kernel = await timeKernel(module, input, iterations);
  if (thisRun !== latestRun) return;
  show('kernel-time', `${rounded(kernel.milliseconds)} ms`);
  const script = await timeScript(input, iterations);
  show('script-time', `${rounded(script.milliseconds)} ms`);

  // The kernel rounds to 32 bits twice a step. That adds 2^-24 at most, which then fades by 0.999 a step.
  const difference = largestDifference(kernel.values, script.values);
  if (!(difference <= Math.min(iterations, 1000) * 2 ** -23)) {
    show('ratio', '–');
    show('agreement', `The results differ, by ${difference}`);
    return;
  }
  // A browser's clock is no finer than this.
  const ratio = Math.max(script.milliseconds, 0.1) / Math.max(kernel.milliseconds, 0.1);
  document.title = `${ratio >= 1 ? Math.round(ratio) : ratio.toPrecision(2)}× JavaScript`;
  show('ratio', document.title);
  show('agreement', `The results agree${difference === 0 ? ' exactly' : ` within ${difference.toExponential(0)}`}`);
}

for (const id of ['elements', 'iterations']) {
  const showSetting = () => {
    show(`${id}-shown`, setting(id).toLocaleString('en'));
    element(id).ariaValueText = String(setting(id));
  };
  element(id).addEventListener('input', showSetting);
  showSetting();
}
for (const id of ['cpp', 'wgsl', 'ptx']) {
  download(`listings/iterate.${id}`)
    .then(async (blob) => show(id, (await blob.text()).replace(/^\/\/ clang-format.*\n/, '')))
    .catch((error) => show(id, error.message));
}

const {module, hasGpu} = await start('compute');
if (hasGpu) {
  const runAgain = (event) => {
    event?.preventDefault();
    run(module).catch(notify);
  };
  element('run').disabled = false;
  element('form').addEventListener('change', runAgain);
  element('form').addEventListener('submit', runAgain);
  runAgain();
}
