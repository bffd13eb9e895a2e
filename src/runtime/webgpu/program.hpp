#pragma once
// Kernels, as what turns a call into an invocation.

#include "runtime/backend.hpp"
#include "runtime/webgpu/dispatch.hpp"
#include "runtime/webgpu/view_layout.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanewise::webgpu {

class Program : public detail::Program {
public:
    /// Needs the context's lock.
    [[nodiscard]] virtual Result<Invocation> invoke(const detail::KernelCall& call) const = 0;
};

/// A WGSL image, with a pipeline for each way in which its views have aliased.
class ImageProgram final : public Program {
public:
    /// Refuses a kernel that is beyond the device's limits. `group_size` is 0 for a launch over indices.
    static Result<std::unique_ptr<ImageProgram>> load(Context& context, std::string name,
                                                      const detail::KernelImage& image, std::uint32_t group_size);

    [[nodiscard]] Result<Invocation> invoke(const detail::KernelCall& call) const override;
    /// `views` are in the manifest's order, and each fits in a binding.
    [[nodiscard]] Result<Invocation> invoke(std::uint32_t count, std::span<const std::byte> arguments,
                                            std::span<const ViewRange> views, std::uint32_t shared_bytes = 0) const;

private:
    ImageProgram(Context& context, std::string name, std::string_view image, wgsl_interface::Manifest manifest,
                 std::uint32_t count_per_group, std::uint32_t free_shared_bytes);

    [[nodiscard]] Result<wgsl::Grid> fold_grid(std::uint32_t count) const;
    [[nodiscard]] Result<ViewLayout> lay_out(std::span<const ViewRange> views) const;
    [[nodiscard]] Result<std::shared_ptr<const Pipeline>> pipeline_for(const wgsl_interface::Pattern& pattern) const;

    Context& context_;
    std::string name_;
    std::string_view image_;
    wgsl_interface::Manifest manifest_;
    std::uint32_t count_per_group_;
    std::uint32_t free_shared_bytes_;  ///< What the image's own arrays leave.
    mutable std::vector<std::pair<wgsl_interface::Pattern, std::shared_ptr<const Pipeline>>> pipelines_;
};

}  // namespace lanewise::webgpu
