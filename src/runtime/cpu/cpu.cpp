#include "runtime/cpu/cpu.hpp"

#include "runtime/cpu/host_backend.hpp"
#include "runtime/cpu/program.hpp"
#include "runtime/host/limits.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace lanewise::cpu {
namespace {

using detail::CpuLevel;

CpuLevel processor_level() {
#if defined(__x86_64__)
    // These also ask whether the operating system saves the wider registers.
    __builtin_cpu_init();
    if (__builtin_cpu_supports("x86-64-v4")) return CpuLevel::avx512;
    if (__builtin_cpu_supports("x86-64-v3")) return CpuLevel::avx2;
#endif
    return CpuLevel::baseline;
}

class Backend final : public HostBackend {
public:
    Backend(DeviceInfo info, CpuLevel level) : HostBackend(std::move(info)), level_(level) {}

    [[nodiscard]] std::optional<std::uint32_t> rank(const detail::KernelImage& image) const override {
        if (image.kind != detail::ImageKind::cpu || image.level > std::to_underlying(level_)) return std::nullopt;
        return image.level;
    }

    Result<std::unique_ptr<detail::Program>> load(const detail::KernelInfo& /*kernel*/,
                                                  const detail::KernelImage& image, std::uint32_t group_size) override {
        return std::make_unique<Program>(image, group_size);
    }

private:
    CpuLevel level_;
};

}  // namespace

Result<DeviceInfo> describe() {
    if (const Result<CpuLevel> level = usable_level(); !level) return std::unexpected(level.error());
    const std::uint32_t threads = LW_TRY(host::thread_count());
    const std::size_t memory = host::memory_limit();
    return DeviceInfo{.name = "cpu",
                      .model = host::processor_name().value_or("this machine's processor"),
                      .kind = DeviceKind::cpu,
                      .compute_units = threads,
                      .memory_bytes = memory,
                      .max_buffer_bytes = memory,
                      .max_view_bytes = memory,
                      .max_group_size = detail::max_group_size,
                      .max_shared_bytes = 1 << 30,
                      .subgroup_size = 32,
                      .is_software = true};
}

Result<CpuLevel> usable_level() {
    const char* chosen = std::getenv("LANEWISE_CPU_LEVEL");
    if (chosen == nullptr || *chosen == '\0') return processor_level();
    constexpr std::pair<std::string_view, CpuLevel> levels[] = {
        {"baseline", CpuLevel::baseline}, {"avx2", CpuLevel::avx2}, {"avx512", CpuLevel::avx512}};
    for (const auto& [name, level] : levels) {
        if (name == chosen) return std::min(level, processor_level());
    }
    return std::unexpected(
        Error(ErrorKind::invalid_argument,
              "LANEWISE_CPU_LEVEL is '" + std::string(chosen) + "'; set it to baseline, avx2 or avx512, or unset it"));
}

std::vector<DeviceInfo> list_devices() {
    const Result<DeviceInfo> info = describe();
    if (!info) return {};
    return {*info};
}

Result<std::unique_ptr<detail::Backend>> open_backend() {
    const CpuLevel level = LW_TRY(usable_level());
    DeviceInfo info = LW_TRY(describe());
    return std::make_unique<Backend>(std::move(info), level);
}

}  // namespace lanewise::cpu
