#include "runtime/check/check.hpp"

#include "message/message.hpp"
#include "runtime/check/scheduler.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/host_backend.hpp"

#include <mutex>
#include <new>

namespace lanewise::check {
namespace {

/// A fault word's sites from here on stand for a program's reports.
constexpr std::uint32_t first_report = 0x8000'0000;
/// A stream holds one report at a time, so only the oldest of this many streams' could be lost.
constexpr std::uint32_t most_kept_reports = 1024;

class CheckedProgram final : public cpu::HostProgram {
public:
    CheckedProgram(const detail::KernelInfo& kernel, const detail::KernelImage& image, std::uint32_t group_size)
        : kernel_(kernel), image_(image), group_size_(group_size) {}

    [[nodiscard]] bool needs_views() const override { return true; }

    [[nodiscard]] Result<std::uint32_t> resident_groups(std::uint32_t /*shared_bytes*/) const override {
        return most_resident_threads / std::max(group_size_, 1U);
    }

    void run(const cpu::Call& call, std::atomic<std::uint64_t>& fault) const override {
        Findings findings(kernel_, image_, group_size_);
        std::uint32_t site = 0;
        std::optional<Error> report;
        try {
            site = Scheduler(*static_cast<const Image*>(image_.code), group_size_, call, findings).run();
        } catch (const std::bad_alloc&) {
            report.emplace(ErrorKind::out_of_memory,
                           text("kernel {} did not run in full: the launch is too large to check in this machine's "
                                "memory; check a smaller one",
                                kernel_.name));
        }
        if (fault.load() != 0) return;
        if (!findings.empty()) report = findings.to_error(site);
        if (report) site = keep(std::move(*report));
        if (site != 0) call.report(site, fault);
    }

    [[nodiscard]] std::optional<Error> explain(std::uint32_t site) const override {
        const std::scoped_lock lock(mutex_);
        if (site < first_report || site - first_report >= reports_.size()) return std::nullopt;
        return reports_[site - first_report];
    }

private:
    std::uint32_t keep(Error report) const {
        const std::scoped_lock lock(mutex_);
        const std::uint32_t number = reports_made_++ % most_kept_reports;
        if (number == reports_.size()) {
            reports_.push_back(std::move(report));
        } else {
            reports_[number] = std::move(report);
        }
        return first_report + number;
    }

    const detail::KernelInfo& kernel_;
    const detail::KernelImage& image_;
    std::uint32_t group_size_;
    mutable std::mutex mutex_;
    mutable std::vector<Error> reports_;
    mutable std::uint32_t reports_made_ = 0;
};

class CheckBackend final : public cpu::HostBackend {
public:
    using HostBackend::HostBackend;

    [[nodiscard]] std::optional<std::uint32_t> rank(const detail::KernelImage& image) const override {
        return image.kind == detail::ImageKind::check ? std::optional(0U) : std::nullopt;
    }

    Result<std::unique_ptr<detail::Program>> load(const detail::KernelInfo& kernel, const detail::KernelImage& image,
                                                  std::uint32_t group_size) override {
        if (static_cast<const Image*>(image.code)->version != interface_version) {
            return failure(ErrorKind::unsupported,
                           "launch: kernel {} was built by another release of Lanewise; rebuild it", kernel.name);
        }
        return std::make_unique<CheckedProgram>(kernel, image, group_size);
    }
};

}  // namespace

Result<std::unique_ptr<detail::Backend>> open_backend() {
    if (!has_fibers) return failure(ErrorKind::unsupported, "the check device needs Linux on an x86-64 processor");
    DeviceInfo info = LW_TRY(cpu::describe());
    info.name = "check";
    info.model = "the checker, on " + info.model;
    info.kind = DeviceKind::check;
    info.compute_units = 1;
    return std::make_unique<CheckBackend>(std::move(info));
}

}  // namespace lanewise::check
