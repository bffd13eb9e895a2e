#include "runtime/webgpu/program.hpp"

#include "message/message.hpp"
#include "runtime/allocation.hpp"
#include "runtime/host/system.hpp"
#include "runtime/webgpu/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace lanewise::webgpu {
namespace {

Result<void> check_limits(const DeviceInfo& device, const std::string& name, const detail::KernelImage& image,
                          const wgsl_interface::Manifest& manifest) {
    if (image.threads_per_group > device.max_group_size) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} has groups of {} threads, and {} allows {}; launch smaller groups", name,
                       image.threads_per_group, device.name, device.max_group_size);
    }
    if (image.memory_bytes > device.max_shared_bytes) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} needs {} bytes of shared memory, and {} gives a group {}; "
                       "make its shared arrays smaller",
                       name, image.memory_bytes, device.name, device.max_shared_bytes);
    }
    if (manifest.uses_subgroups && device.subgroup_size == 0) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} uses subgroups, and {} ({}) has none; where DeviceInfo::subgroup_size is 0, "
                       "launch a kernel that uses shared memory instead",
                       name, device.name, device.model);
    }
    return {};
}

Owned<WGPUPipelineLayout> create_layout(WGPUDevice device, const wgsl_interface::Manifest& manifest,
                                        const wgsl_interface::Pattern& pattern) {
    std::vector<WGPUBindGroupLayoutEntry> entries;
    const auto add = [&](std::uint32_t binding, WGPUBufferBindingType type, std::uint64_t least_bytes) {
        const WGPUBool is_dynamic = type == WGPUBufferBindingType_Uniform ? 1 : 0;
        entries.push_back({.binding = binding,
                           .visibility = WGPUShaderStage_Compute,
                           .buffer = {.type = type, .hasDynamicOffset = is_dynamic, .minBindingSize = least_bytes}});
    };
    add(wgsl_interface::arguments_binding, WGPUBufferBindingType_Uniform,
        wgsl_interface::uniform_bytes(manifest.argument_bytes));
    if (manifest.reports_faults) {
        add(wgsl_interface::fault_binding, WGPUBufferBindingType_Storage, sizeof(wgsl_interface::FaultRecord));
    }
    for (std::uint32_t binding = 0; binding < pattern.writable.size(); ++binding) {
        add(wgsl_interface::first_view_binding + binding,
            pattern.writable[binding] ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage, 16);
    }
    const WGPUBindGroupLayoutDescriptor members{.entryCount = entries.size(), .entries = entries.data()};
    const Owned<WGPUBindGroupLayout> group(api().DeviceCreateBindGroupLayout(device, &members));
    WGPUBindGroupLayout groups[] = {group.get()};
    const WGPUPipelineLayoutDescriptor descriptor{.bindGroupLayoutCount = 1, .bindGroupLayouts = groups};
    return Owned<WGPUPipelineLayout>(api().DeviceCreatePipelineLayout(device, &descriptor));
}

}  // namespace

ImageProgram::ImageProgram(Context& context, std::string name, std::string_view image,
                           wgsl_interface::Manifest manifest, std::uint32_t count_per_group,
                           std::uint32_t free_shared_bytes)
    : context_(context),
      name_(std::move(name)),
      image_(image),
      manifest_(std::move(manifest)),
      count_per_group_(count_per_group),
      free_shared_bytes_(free_shared_bytes) {}

Result<std::unique_ptr<ImageProgram>> ImageProgram::load(Context& context, std::string name,
                                                         const detail::KernelImage& image, std::uint32_t group_size) {
    const std::string_view code = static_cast<const char*>(image.code);
    wgsl_interface::Manifest manifest = LW_TRY(wgsl_interface::read_manifest(code));
    LW_TRY(check_limits(context.info(), name, image, manifest));
    return std::unique_ptr<ImageProgram>(new ImageProgram(context, std::move(name), code, std::move(manifest),
                                                          group_size == 0 ? image.indices_per_group : 1,
                                                          context.info().max_shared_bytes - image.memory_bytes));
}

Result<Invocation> ImageProgram::invoke(const detail::KernelCall& call) const {
    const DeviceInfo& device = context_.info();
    std::vector<ViewRange> views;
    views.reserve(manifest_.views.size());
    for (const wgsl_interface::ViewUse& use : manifest_.views) {
        const auto view = std::ranges::find(call.views, use.slot, &detail::ViewBinding::slot);
        if (view == call.views.end()) {
            return failure(ErrorKind::bad_data, "launch: kernel {} uses a view that it is not given", name_);
        }
        const detail::Region region = view->region;
        if (const std::size_t bytes = region.offset % binding_alignment + region.bytes; bytes > device.max_view_bytes) {
            return failure(ErrorKind::unsupported,
                           "launch: argument {} of kernel {} spans {} bytes, and a view on {} holds {}; "
                           "launch on slices of it",
                           view->position, name_, bytes, device.name, device.max_view_bytes);
        }
        views.push_back({position_of(start_of(region)), region.bytes, use.accessors.writes()});
    }
    return invoke(call.count, call.arguments, views, call.shared_bytes);
}

Result<Invocation> ImageProgram::invoke(std::uint32_t count, std::span<const std::byte> arguments,
                                        std::span<const ViewRange> views, std::uint32_t shared_bytes) const {
    ViewLayout layout = LW_TRY(lay_out(views));
    // Each size takes a pipeline, so sizes are rounded up to few.
    const std::uint32_t room = std::min(std::bit_ceil(shared_bytes), free_shared_bytes_);
    layout.pattern.shared_quads = std::max((room + 15) / 16, 1U);
    Invocation invocation{.reports_faults = manifest_.reports_faults};
    invocation.grid = LW_TRY(fold_grid(count));
    invocation.pipeline = LW_TRY(pipeline_for(layout.pattern));

    std::vector<std::byte>& uniforms = invocation.uniforms;
    uniforms.resize(wgsl_interface::uniform_bytes(manifest_.argument_bytes));
    std::memcpy(uniforms.data(), arguments.data(), std::min(arguments.size(), uniforms.size()));
    for (std::size_t index = 0; index < views.size(); ++index) {
        const Window& window = layout.windows[layout.pattern.binding_of_view[index]];
        const std::uint64_t address = views[index].start.offset - window.begin;
        std::memcpy(&uniforms[manifest_.views[index].slot], &address, sizeof address);
    }

    using Source = BindingEntry::Source;
    std::vector<BindingEntry>& entries = invocation.entries;
    entries.reserve(layout.windows.size() + 2);
    entries.push_back({0, wgsl_interface::arguments_binding, Source::uniforms, nullptr, 0, uniforms.size()});
    if (manifest_.reports_faults) {
        entries.push_back(
            {0, wgsl_interface::fault_binding, Source::fault_record, nullptr, 0, sizeof(wgsl_interface::FaultRecord)});
    }
    for (std::uint32_t binding = wgsl_interface::first_view_binding; const Window& window : layout.windows) {
        entries.push_back({0, binding++, Source::buffer, window.buffer, window.begin, window.bytes()});
    }
    return invocation;
}

Result<wgsl::Grid> ImageProgram::fold_grid(std::uint32_t count) const {
    const auto share = [](std::uint64_t whole, std::uint64_t parts) {
        return static_cast<std::uint32_t>((whole + parts - 1) / parts);
    };
    const std::uint64_t longest = context_.adapter.limits.maxComputeWorkgroupsPerDimension;
    const std::uint32_t groups = share(count, count_per_group_);
    const std::uint32_t rows = share(groups, longest);
    const wgsl::Grid grid{share(groups, rows), rows};
    // A group's number must not wrap, or it would run twice.
    if (rows <= longest && std::uint64_t{grid.x} * rows <= std::uint64_t{1} << 32) return grid;
    return failure(ErrorKind::unsupported, "launch: kernel {} has {} groups, and {} allows {}; split the launch", name_,
                   groups, context_.info().name, std::uint64_t{65535} * 65535);
}

Result<ViewLayout> ImageProgram::lay_out(std::span<const ViewRange> views) const {
    const DeviceInfo& device = context_.info();
    const std::size_t most_bindings =
        context_.adapter.limits.maxStorageBuffersPerShaderStage - (manifest_.reports_faults ? 1 : 0);
    ViewLayout layout = lay_out_views(views, most_bindings, device.max_view_bytes);
    if (layout.windows.size() > most_bindings) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} needs {} bindings for its views, and {} has {}; "
                       "pass slices of fewer buffers, which can share a binding",
                       name_, layout.windows.size(), device.name, most_bindings);
    }
    for (const Window& window : layout.windows) {
        if (window.bytes() <= device.max_view_bytes) continue;
        return failure(
            ErrorKind::unsupported,
            "launch: kernel {} has neighbouring views of a buffer that it writes, so they share a binding of "
            "{} bytes, and one on {} holds {}; part them at a multiple of 256 bytes, or use two buffers",
            name_, window.bytes(), device.name, device.max_view_bytes);
    }
    return layout;
}

Result<std::shared_ptr<const Pipeline>> ImageProgram::pipeline_for(const wgsl_interface::Pattern& pattern) const {
    for (const auto& [known, pipeline] : pipelines_) {
        if (known == pattern) return pipeline;
    }
    const auto dialect = host::is_browser ? wgsl_interface::Dialect::standard : wgsl_interface::Dialect::naga;
    const std::string source = wgsl_interface::whole_module(image_, manifest_, pattern, dialect);
    const auto explain = [&device = context_.info(), name = name_](const Error& error) {
        if (error.kind() != ErrorKind::invalid_argument) return error;
        return Error(ErrorKind::driver,
                     text("launch: {} refused the WGSL of kernel {}; please report this to Lanewise: {}", device.name,
                          name, error.message()));
    };
    Pipeline pipeline{.id = context_.next_id(), .name = name_, .is_generated = true};
    LW_TRY(context_.checked_as(explain, [&] {
        const Owned<WGPUShaderModule> module = create_module(context_.device(), source, context_.keeping(explain));
        const Owned<WGPUPipelineLayout> layout = create_layout(context_.device(), manifest_, pattern);
        pipeline.handle = create_pipeline(context_.device(), layout.get(), module.get(), "main");
    }));
    return pipelines_.emplace_back(pattern, std::make_shared<Pipeline>(std::move(pipeline))).second;
}

}  // namespace lanewise::webgpu
