#pragma once
// One dispatch: as a kernel describes it, and then with its bind groups made.

#include "runtime/webgpu/context.hpp"

#include <lanewise/wgsl.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace lanewise::webgpu {

struct Pipeline {
    Owned<WGPUComputePipeline> handle;
    std::uint64_t id = 0;
    std::string name;
    /// Made for a C++ kernel: its one uniform binding has a dynamic offset, and its dispatches are known to be valid.
    bool is_generated = false;
};

struct BindingEntry {
    enum class Source : std::uint8_t { buffer, uniforms, fault_record };

    std::uint32_t group = 0;
    std::uint32_t binding = 0;
    Source source = Source::buffer;
    const GpuBuffer* buffer = nullptr;
    std::size_t offset = 0;  ///< In the buffer, or in Invocation::uniforms.
    std::size_t bytes = 0;
};

struct Invocation {
    std::shared_ptr<const Pipeline> pipeline;
    wgsl::Grid grid;
    std::vector<BindingEntry> entries;
    std::vector<std::byte> uniforms;
    bool reports_faults = false;
};

using BindGroups = std::vector<Owned<WGPUBindGroup>>;

struct Dispatch {
    std::shared_ptr<const Pipeline> pipeline;
    wgsl::Grid grid;
    std::shared_ptr<const BindGroups> groups;
    std::uint32_t uniforms_offset = 0;
    bool reports_faults = false;

    void encode(WGPUComputePassEncoder pass) const;
    void encode_as_pass(WGPUCommandEncoder encoder) const;
};

/// Makes bind groups, and remembers them. It needs the context's lock.
class Binder {
public:
    explicit Binder(Context& context) : context_(context) {}

    /// `uniforms` is where the invocation's will be. WebGPU accepts the result, so it cannot spoil a batch.
    Result<Dispatch> bind(const Invocation& invocation, Position uniforms, const GpuBuffer& fault_record);

private:
    Result<std::shared_ptr<const BindGroups>> make_groups(const Pipeline& pipeline,
                                                          const std::vector<BindingEntry>& entries);
    Result<void> try_out(const Dispatch& dispatch);

    Context& context_;
    std::map<std::vector<std::uint64_t>, std::shared_ptr<const BindGroups>> known_;
};

}  // namespace lanewise::webgpu
