#include "runtime/hidden_arguments.hpp"

#include "message/message.hpp"
#include "runtime/launch_checks.hpp"

#include <cstring>
#include <vector>

namespace lanewise::detail {
namespace {

/// What the kernel gets of `asked` bytes of dynamic shared memory: none, if it has no use for any.
Result<std::uint32_t> dynamic_shared_bytes(const DeviceInfo& device, const LoadedKernel& kernel, std::size_t asked) {
    const bool is_used = (kernel.image->flags & image_has_dynamic_shared) != 0;
    const std::uint32_t own = is_used ? std::min(kernel.image->memory_bytes, device.max_shared_bytes) : 0;
    if (asked <= device.max_shared_bytes - own) return is_used ? static_cast<std::uint32_t>(asked) : 0;
    return failure(ErrorKind::invalid_argument,
                   "launch: kernel {} asks for {} bytes of dynamic shared memory, and {} has {} at most for each of "
                   "its groups{}",
                   kernel.info->name, asked, device.name, device.max_shared_bytes - own,
                   own == 0 ? "" : text(", beside the {} that its arrays take", own));
}

Result<void> check_residency(DeviceState& device, const LoadedKernel& kernel, const KernelCall& call) {
    const std::uint32_t most = LW_TRY(device.watch(kernel.program->resident_groups(call.shared_bytes)));
    if (call.count <= most) return {};
    return failure(ErrorKind::invalid_argument,
                   "launch: kernel {} has a grid barrier, so its {} groups must all run at once, and {} holds {} of "
                   "them at most; launch no more than Device::max_resident_groups, and let each loop over its share",
                   kernel.info->name, call.count, device.info().name, most);
}

/// The kernel takes it that no argument writes to a Constant, and that nothing else reaches a Disjoint's elements.
Result<void> check_apart(const Launch& launch, Region instance, bool is_constant) {
    for (const ViewBinding& view : std::span(launch.views, launch.view_count)) {
        const bool conflicts = is_constant ? view.access != Access::read : view.access == Access::disjoint;
        if (!conflicts || !overlap(view.region, instance)) continue;
        return failure(ErrorKind::invalid_argument,
                       "launch: argument {} of kernel {} is {} that the kernel also uses by name; use one or the other",
                       view.position, launch.kernel->name,
                       is_constant ? "a writable view of a Constant" : "a Disjoint over a Global");
    }
    return {};
}

/// For any supply but `shared_bytes`.
Result<Region> memory_for(const HiddenArgument& argument, StreamState& stream, const Launch& launch,
                          const LoadedKernel& kernel) {
    DeviceState& device = stream.device;
    if (argument.supply == Supply::log) return stream.log.open_for(kernel);
    if (argument.supply == Supply::grid) return stream.grid_word.region(device);
    const Region instance = LW_TRY(device.globals().instance(device, argument.variable, argument.bytes));
    LW_TRY(check_apart(launch, instance, argument.supply == Supply::constant));
    return instance;
}

}  // namespace

Result<void> launch_with_hidden_arguments(StreamState& stream, const Launch& launch, const LoadedKernel& kernel,
                                          KernelCall call) {
    call.shared_bytes = LW_TRY(dynamic_shared_bytes(stream.device.info(), kernel, launch.shared_bytes));
    if (kernel.image->hidden == nullptr) return stream.launch(call);
    if ((kernel.image->flags & image_is_cooperative) != 0) LW_TRY(check_residency(stream.device, kernel, call));

    const HiddenArguments& hidden = *kernel.image->hidden;
    alignas(64) std::byte block[max_argument_bytes];
    std::memset(block, 0, hidden.first_slot);
    std::memcpy(block, call.arguments.data(), call.arguments.size());
    std::vector<ViewBinding> views;
    views.reserve(call.views.size() + hidden.count);
    views.assign(call.views.begin(), call.views.end());
    std::uint32_t end = hidden.first_slot;
    for (const HiddenArgument& argument : std::span(hidden.arguments, hidden.count)) {
        ViewSlot slot{0, call.shared_bytes};
        if (argument.supply != Supply::shared_bytes) {
            const Region region = LW_TRY(memory_for(argument, stream, launch, kernel));
            const Access access = argument.supply == Supply::constant ? Access::read : Access::write;
            views.push_back({.region = region, .count = region.bytes, .access = access, .slot = end});
            slot = {start_of(region).address(), region.bytes};
        }
        std::memcpy(block + end, &slot, sizeof slot);
        end += sizeof slot;
    }
    call.arguments = {block, end};
    call.views = views;
    LW_TRY(stream.launch(call));
    if (hidden.print_count > 0) stream.note_printing();
    return {};
}

Result<std::uint32_t> resident_groups(DeviceState& device, const KernelInfo& kernel, std::uint32_t group_size,
                                      std::size_t shared_bytes) {
    LW_TRY(device.usable());
    LW_TRY(check_launch(device, {.kernel = &kernel, .group_size = group_size}));
    const LoadedKernel* loaded = LW_TRY(device.watch(device.kernels().find(kernel, group_size)));
    const std::uint32_t given = LW_TRY(dynamic_shared_bytes(device.info(), *loaded, shared_bytes));
    return device.watch(loaded->program->resident_groups(given));
}

}  // namespace lanewise::detail
