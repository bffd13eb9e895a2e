// The JavaScript behind library.hpp, for Emscripten's --js-library. It covers what Emscripten's webgpu.h lacks.

addToLibrary({
  $lanewiseSleepers: [],

  lanewise_call_soon__deps: ['$lanewiseSleepers', '$callUserCallback'],
  lanewise_call_soon__sig: 'vp',
  lanewise_call_soon: (callback) => queueMicrotask(() => {
    callUserCallback(() => {{{ makeDynCall('v', 'callback') }}}());
    for (const resume of lanewiseSleepers.splice(0)) resume();
  }),

  lanewise_can_suspend: () => {{{ JSPI ? 'true' : 'false' }}},

  lanewise_suspend__deps: ['$lanewiseSleepers'],
  lanewise_suspend__async: true,
  lanewise_suspend: () => new Promise((resume) => lanewiseSleepers.push(resume)),

  // A browser gives a device only through a promise, so `main` starts once that is settled.
  $lanewiseGpu__postset: `
    addRunDependency('lanewise');
    lanewiseGpu.open()
      .catch((error) => { lanewiseGpu.refusal = error.message; })
      .then(() => removeRunDependency('lanewise'));`,
  $lanewiseGpu: {
    open: async () => {
      if (!globalThis.navigator?.gpu) {
        throw new Error(globalThis.isSecureContext === false
          ? 'a browser offers WebGPU only to pages from https or localhost'
          : 'this browser has no WebGPU');
      }
      const request = () => navigator.gpu.requestAdapter({powerPreference: 'high-performance'});
      // A Chromium that has only just started may give none the first time.
      const adapter = await request() ?? await new Promise((resume) => setTimeout(resume, 250)).then(request);
      if (!adapter) throw new Error('this browser has WebGPU, but no GPU that it will use');
      const features = ['shader-f16', 'subgroups', 'float32-filterable', 'indirect-first-instance'];
      const requiredLimits = {};
      for (const name in adapter.limits) {
        if (/^max(Buffer|Storage|Uniform|Compute|Texture|Sampled|Samplers|Vertex|Color|Bind)/.test(name)) {
          requiredLimits[name] = adapter.limits[name];
        }
      }
      lanewiseGpu.adapter = adapter;
      lanewiseGpu.device = await adapter.requestDevice(
        {requiredFeatures: features.filter((name) => adapter.features.has(name)), requiredLimits});
    },
  },

  lanewise_gpu_device__deps: ['$lanewiseGpu', '$WebGPU'],
  lanewise_gpu_device__sig: 'ppp',
  lanewise_gpu_device: (hear, userdata) => {
    const {adapter, device, refusal} = lanewiseGpu;
    const info = adapter?.info ?? {};
    const name = info.description || `${info.vendor ?? ''} ${info.architecture ?? ''}`.trim() || 'a GPU';
    WebGPU.errorCallback(hear, 0, refusal ?? name, userdata);
    return device ? WebGPU.mgrDevice.create(device, {queueId: WebGPU.mgrQueue.create(device.queue)}) : 0;
  },

  lanewise_gpu_adapter__deps: ['$lanewiseGpu', '$WebGPU'],
  lanewise_gpu_adapter__sig: 'p',
  lanewise_gpu_adapter: () => WebGPU.mgrAdapter.create(lanewiseGpu.adapter),

  lanewise_gpu_is_software__deps: ['$lanewiseGpu'],
  lanewise_gpu_is_software: () => !!lanewiseGpu.adapter.info?.isFallbackAdapter,

  // Where the size varies from one pipeline to the next, only the least can be counted on.
  lanewise_gpu_subgroup_size__deps: ['$lanewiseGpu'],
  lanewise_gpu_subgroup_size: () =>
    lanewiseGpu.device.features.has('subgroups') ? lanewiseGpu.adapter.info.subgroupMinSize : 0,

  lanewise_gpu_on_loss__deps: ['$lanewiseGpu', '$WebGPU'],
  lanewise_gpu_on_loss__sig: 'vpp',
  lanewise_gpu_on_loss: (hear, userdata) => {
    const deviceLost = 5;
    lanewiseGpu.device.lost.then((loss) => WebGPU.errorCallback(hear, deviceLost, loss.message, userdata));
  },

  lanewise_gpu_judge_module__deps: ['$WebGPU'],
  lanewise_gpu_judge_module__sig: 'vppp',
  lanewise_gpu_judge_module: (module, hear, userdata) => {
    const [noError, validation] = [0, 1];
    WebGPU.mgrShaderModule.get(module).getCompilationInfo()
      .then((info) => info.messages.find((message) => message.type === 'error'), () => undefined)
      .then((error) => WebGPU.errorCallback(
        hear, error ? validation : noError, error ? `${error.lineNum}:${error.linePos}:${error.message}` : '', userdata));
  },

  lanewise_is_canvas__deps: ['$UTF8ToString'],
  lanewise_is_canvas__sig: 'ip',
  lanewise_is_canvas: (selector) => {
    try {
      return !!document.querySelector(UTF8ToString(selector)).getContext('webgpu');
    } catch {
      return false;
    }
  },
});
