// WebGPU promises almost no order among its answers. This holds each back for a seeded time, and a compiler's longest.

function delayAnswers(seed) {
  let state = seed;
  const random = () => (state = state * 48271 % 2147483647) / 2147483647;
  const delay = (kind, name, leastMilliseconds) => {
    const original = kind.prototype[name];
    kind.prototype[name] = async function (...given) {
      const milliseconds = leastMilliseconds + 20 * random();
      const answer = await original.apply(this, given);
      await new Promise((resume) => setTimeout(resume, milliseconds));
      return answer;
    };
  };
  delay(GPUShaderModule, 'getCompilationInfo', 100);
  delay(GPUDevice, 'popErrorScope', 0);
  delay(GPUQueue, 'onSubmittedWorkDone', 0);
  delay(GPUBuffer, 'mapAsync', 0);
}
