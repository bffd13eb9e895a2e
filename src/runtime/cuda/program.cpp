#include "runtime/cuda/program.hpp"

#include "message/message.hpp"
#include "runtime/cuda/driver.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::cuda {
namespace {

constexpr std::uint64_t most_blocks = 0x7FFF'FFFF;
/// Before Hopper there is no instruction to wait with, so an image built for less must never start early.
constexpr std::uint32_t first_level_that_overlaps = 90;

struct Program final : Launchable {
    Program(const Context& context, OwnedModule loaded) : owner(context), module(std::move(loaded)) {}
    Result<void> issue(const Context& context, StreamHandle stream, const detail::KernelCall& call,
                       bool may_overlap) const override;
    [[nodiscard]] Result<std::uint32_t> resident_groups(std::uint32_t dynamic_bytes) const override;

    const Context& owner;
    OwnedModule module;
    FunctionHandle function = nullptr;
    const char* name = nullptr;
    std::uint32_t count_per_block = 1;
    std::uint32_t threads = 0;
    std::uint32_t shared_bytes = 0;
    std::uint32_t multiprocessors = 0;
    std::uint32_t cluster_size = 0;
    bool overlaps = false;
    bool is_cooperative = false;
};

}  // namespace

Result<OwnedModule> load_module(Context& context, const void* code, std::uint32_t ptx_version, std::string_view subject,
                                std::string_view other_remedy) {
    std::string log(8 << 10, '\0');
    // Nsight Compute and compute-sanitizer name source lines by the line information.
    JitOption options[] = {JitOption::error_log_buffer, JitOption::error_log_buffer_size_bytes,
                           JitOption::generate_line_info};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1), reinterpret_cast<void*>(1)};
    OwnedModule module(context);
    const Status status = [&] {
        const std::shared_lock lock(context.capture_mutex);
        return context.enter().cuModuleLoadDataEx(module.out(), code, std::size(options), options, values);
    }();
    if (status == Status::success) return module;

    const int served = driver_version(context.api);
    const int needed = ptx_version != 0 ? release_for_ptx(ptx_version) : 0;
    if (status == Status::unsupported_ptx_version || (status == Status::invalid_ptx && served < needed)) {
        return failure(ErrorKind::unsupported,
                       "{} is in PTX {}.{}, which needs a driver for CUDA {} or later, but this NVIDIA driver "
                       "serves CUDA {}; update the driver, or use {}",
                       subject, ptx_version / 10, ptx_version % 10, release_name(needed), release_name(served),
                       other_remedy);
    }
    const Error error = context.error(status, text("load {}", subject));
    log.resize(log.find('\0'));
    if (log.empty()) return std::unexpected(error);
    return failure(error.kind(), "{}; the driver's compiler said:\n{}", error.message(), log);
}

int release_for_ptx(std::uint32_t ptx_version) {
    // PTX M.N came with CUDA (M + 4).N, but for 8.6 to 8.8, which each came one release later.
    const auto major = static_cast<int>(ptx_version / 10);
    const auto minor = static_cast<int>(ptx_version % 10);
    if (major < 7) return 10000 + std::max(minor - 3, 0) * 10;
    return (major + 4) * 1000 + (major == 8 && minor >= 6 ? minor + 1 : minor) * 10;
}

Result<std::unique_ptr<detail::Program>> load_program(Context& context, const detail::KernelInfo& kernel,
                                                      const detail::KernelImage& image, std::uint32_t group_size,
                                                      const DeviceInfo& device) {
    const std::uint32_t shared_limit = device.max_shared_bytes;
    if (image.memory_bytes > shared_limit) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} needs {} bytes of shared memory, and {} gives a group {} at most; "
                       "make its shared arrays smaller",
                       kernel.name, image.memory_bytes, context.name, shared_limit);
    }
    auto program = std::make_unique<Program>(
        context,
        LW_TRY(load_module(context, image.code, image.ptx_version, text("kernel {}", kernel.name), "the cpu device")));
    const Api& api = context.enter();
    const std::string action = text("load kernel {}", kernel.name);
    {
        // A driver that loads lazily does its work here.
        const std::shared_lock lock(context.capture_mutex);
        LW_TRY(
            context.check(api.cuModuleGetFunction(&program->function, program->module.get(), kernel.symbol), action));
    }
    const bool is_sized_by_launch = (image.flags & detail::image_has_dynamic_shared) != 0;
    if (const std::uint32_t most_bytes = is_sized_by_launch ? shared_limit : image.memory_bytes; most_bytes > 0) {
        LW_TRY(context.check(api.cuFuncSetAttribute(program->function, FunctionAttribute::max_dynamic_shared_size_bytes,
                                                    static_cast<int>(most_bytes)),
                             action));
    }
    program->name = kernel.name;
    program->count_per_block = group_size == 0 ? image.indices_per_group : 1;
    program->threads = image.threads_per_group;
    program->shared_bytes = image.memory_bytes;
    program->cluster_size = image.cluster_size;
    program->multiprocessors = device.compute_units;
    program->is_cooperative = (image.flags & detail::image_is_cooperative) != 0;
    program->overlaps = (image.flags & detail::image_overlaps_previous) != 0 &&
                        image.level >= first_level_that_overlaps && api.cuLaunchKernelEx != nullptr;
    return program;
}

Result<std::uint32_t> Program::resident_groups(std::uint32_t dynamic_bytes) const {
    int each = 0;
    const Status status = owner.enter().cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &each, function, static_cast<int>(threads), shared_bytes + dynamic_bytes);
    LW_TRY(owner.check(status, "count the groups that fit on it"));
    return static_cast<std::uint32_t>(each) * multiprocessors;
}

Result<void> Program::issue(const Context& context, StreamHandle stream, const detail::KernelCall& call,
                            bool may_overlap) const {
    const std::uint64_t blocks = (std::uint64_t{call.count} + count_per_block - 1) / count_per_block;
    if (blocks > most_blocks) {
        return failure(ErrorKind::unsupported,
                       "launch: {} groups for kernel {} are more than CUDA's {}; use larger groups", blocks, name,
                       most_blocks);
    }
    if (cluster_size != 0 && blocks % cluster_size != 0) {
        return failure(ErrorKind::invalid_argument,
                       "launch: kernel {} runs in clusters of {} groups, and {} groups are no multiple of that", name,
                       cluster_size, blocks);
    }
    const auto grid = static_cast<unsigned>(blocks);
    // The entry's one parameter is the whole argument block, which the driver copies.
    void* parameters[] = {const_cast<std::byte*>(call.arguments.data())};
    const std::uint32_t bytes = shared_bytes + call.shared_bytes;
    const Status status = context.launch_on(stream, [&](const Api& api) {
        // It never starts early, so two launches on a stream are never at their grid barriers together.
        if (is_cooperative) {
            return api.cuLaunchCooperativeKernel(function, grid, 1, 1, threads, 1, 1, bytes, stream, parameters);
        }
        if (!may_overlap || !overlaps) {
            return api.cuLaunchKernel(function, grid, 1, 1, threads, 1, 1, bytes, stream, parameters, nullptr);
        }
        LaunchAttribute overlap{.id = LaunchAttributeId::programmatic_stream_serialization, .value = 1};
        const LaunchConfig config{{grid, 1, 1}, {threads, 1, 1}, bytes, stream, &overlap, 1};
        return api.cuLaunchKernelEx(&config, function, parameters, nullptr);
    });
    if (status == Status::success) return {};
    return std::unexpected(context.error(status, text("launch kernel {}", name)));
}

}  // namespace lanewise::cuda
