#include "runtime/kernel_table.hpp"

#include "message/message.hpp"

#include <utility>

namespace lanewise::detail {

Result<const LoadedKernel*> KernelTable::find(const KernelInfo& kernel, std::uint32_t group_size) {
    if (const LoadedKernel* loaded = find_loaded(kernel)) return loaded;
    const std::scoped_lock loading(loading_);
    if (const LoadedKernel* loaded = find_loaded(kernel)) return loaded;

    const KernelImage* image = LW_TRY(best_image(kernel));
    std::unique_ptr<Program> program = LW_TRY(backend_.load(kernel, *image, group_size));
    program->label = kernel.name;
    const std::scoped_lock lock(mutex_);
    LoadedKernel& loaded = kernels_[&kernel];
    in_tag_order_.push_back(&loaded);
    loaded = {&kernel, image, static_cast<std::uint32_t>(in_tag_order_.size()), std::move(program)};
    return &loaded;
}

const LoadedKernel* KernelTable::find_loaded(const KernelInfo& kernel) {
    auto& recent = recent_[reinterpret_cast<std::uintptr_t>(&kernel) % recent_.size()];
    if (const LoadedKernel* loaded = recent.load(std::memory_order_acquire);
        loaded != nullptr && loaded->info == &kernel) {
        return loaded;
    }
    const std::scoped_lock lock(mutex_);
    const auto found = kernels_.find(&kernel);
    if (found == kernels_.end()) return nullptr;
    recent.store(&found->second, std::memory_order_release);
    return &found->second;
}

Result<const KernelImage*> KernelTable::best_image(const KernelInfo& kernel) const {
    const KernelImage* best = nullptr;
    std::pair<bool, std::uint32_t> best_merit;
    for (const KernelImage& image : std::span(kernel.images, kernel.image_count)) {
        const std::optional<std::uint32_t> rank = backend_.rank(image);
        if (!rank) continue;
        const std::pair merit(image.refusal == nullptr, *rank);
        if (best != nullptr && merit <= best_merit) continue;
        best = &image;
        best_merit = merit;
    }
    const DeviceInfo& device = backend_.info();
    if (best == nullptr && device.kind == DeviceKind::check) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} has no image for check; rebuild its file with `lanewise build`, with "
                       "-DLANEWISE_TARGETS=default,check in CMake, or with lanewise-cc "
                       "--lanewise-targets=default,check",
                       kernel.name);
    }
    if (best == nullptr) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} was built for no target that {} ({}) can run; "
                       "rebuild it for that device, or open another",
                       kernel.name, device.name, device.model);
    }
    if (best->refusal != nullptr) {
        return failure(ErrorKind::unsupported, "launch: kernel {} cannot run on {} ({}): {}", kernel.name, device.name,
                       device.model, best->refusal);
    }
    return best;
}

Error KernelTable::describe_fault(std::uint64_t word) {
    const std::uint32_t tag = without_stamp(word >> 32);
    const auto number = static_cast<std::uint32_t>(word);
    const std::string& device = backend_.info().name;
    const std::scoped_lock lock(mutex_);
    const LoadedKernel* kernel = tag >= 1 && tag <= in_tag_order_.size() ? in_tag_order_[tag - 1] : nullptr;
    if (kernel != nullptr) {
        if (std::optional<Error> explained = kernel->program->explain(number)) return std::move(*explained);
    }
    if (kernel != nullptr && number == out_of_memory_site) {
        return {ErrorKind::out_of_memory,
                text("kernel {} did not run in full: {} has no memory for the {} bytes that each of its groups needs",
                     kernel->info->name, device, kernel->image->memory_bytes)};
    }
    if (kernel == nullptr || number == 0 || number > kernel->image->site_count) {
        return {ErrorKind::kernel_fault,
                text("a kernel on {} overwrote its stream's fault record; look for a bad index into an Unchecked view",
                     device)};
    }
    const FaultSite& site = kernel->image->sites[number - 1];
    return {ErrorKind::kernel_fault,
            text("{}:{}:{}: {}, in kernel {} on {}; the kernel ran on, so its results may be wrong", site.file,
                 site.line, site.column, site.what, kernel->info->name, device),
            SourceLocation{site.file, site.line, site.column}};
}

}  // namespace lanewise::detail
