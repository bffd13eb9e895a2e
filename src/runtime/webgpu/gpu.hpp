#pragma once
// The parts of one open device that its queues share.

#include "runtime/webgpu/copier.hpp"
#include "runtime/webgpu/fence.hpp"

namespace lanewise::webgpu {

struct Gpu {
    explicit Gpu(const Adapter& adapter) : context(adapter) {}

    Context context;
    Timeline timeline{context};
    Timestamps timestamps{context, timeline};
    Binder binder{context};
    Copier copier{context};
};

/// `backend` is of the kind `webgpu`.
Gpu& gpu_of(detail::Backend& backend);

}  // namespace lanewise::webgpu
