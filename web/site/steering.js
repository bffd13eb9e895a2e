// Turns the mouse, fingers and keys on a canvas into moves of the viewer's camera.

/** As in the C++ side's `steer`. */
const zoomPerNotch = 1.125;

export function steer(canvas, module, redraw) {
  const pointers = new Map();
  const spread = () => {
    const [a, b] = pointers.values();
    return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  };

  canvas.addEventListener('pointerdown', (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  canvas.addEventListener('pointermove', (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const before = pointers.size === 2 ? spread() : 0;
    pointers.set(event.pointerId, event);
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const pans = pointers.size > 1 || event.shiftKey || event.buttons > 1;
    module.drag(across / pointers.size, down / pointers.size, canvas.clientHeight, pans);
    if (before > 0 && spread() > 0) module.zoom(Math.log(spread() / before) / Math.log(zoomPerNotch));
    redraw();
  });
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    module.zoom(-event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3));
    redraw();
  }, {passive: false});
  canvas.addEventListener('keydown', (event) => {
    if (!/^(Arrow.*|[-+=])$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    module.press(event.key.replace('Arrow', '').toLowerCase(), event.shiftKey);
    redraw();
  });
}
