// The kernel's loop in JavaScript. It works in doubles, since Math.fround at each step would slow it several times.

function iterate(values, iterations) {
  const [factor, addend] = [Math.fround(0.999), Math.fround(0.001)];
  for (let i = 0; i < values.length; ++i) {
    let x = values[i];
    for (let k = 0; k < iterations; ++k) x = x * factor + addend;
    values[i] = x;
  }
}

onmessage = ({data: {values, iterations}}) => {
  // So that the timed run is of optimised code.
  for (let pass = 0; pass < 20; ++pass) iterate(new Float32Array(1000), 100);
  const start = performance.now();
  iterate(values, iterations);
  postMessage({values, milliseconds: performance.now() - start}, [values.buffer]);
};
