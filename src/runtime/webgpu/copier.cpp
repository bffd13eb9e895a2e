#include "runtime/webgpu/copier.hpp"

#include <algorithm>

namespace lanewise::webgpu {
namespace {

struct CopyArguments {
    detail::LaunchHeader header;  ///< It counts the words of `to` that the copy touches.
    detail::ViewSlot to;
    detail::ViewSlot from;
};

constexpr std::uint32_t copy_group_size = 256;

// A thread owns one word of the destination, and keeps those of its bytes that lie outside the range.
constexpr std::string_view copy_kernel = R"(
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>,
        @builtin(local_invocation_index) member: u32) {
    let index = (group.x + group.y * grid.x) * 256u + member;
    if index >= argument(3u) { return; }
    let destination = argument(4u);
    let bytes = argument(6u);
    let source = argument(8u);
    let word = destination / 4u + index;
    let position = word * 4u - destination;
    if source % 4u == destination % 4u && position < bytes && bytes - position >= 4u {
        view16_store(word, view32_load((source + position) / 4u));
        return;
    }
    var value = view16_load(word);
    for (var byte = 0u; byte < 4u; byte++) {
        // Before the range, this wraps to more than any length.
        if position + byte < bytes {
            let address = source + position + byte;
            value = insertBits(value, view32_load(address / 4u) >> (address % 4u * 8u), byte * 8u, 8u);
        }
    }
    view16_store(word, value);
}
)";

}  // namespace

Result<void> Copier::open() {
    wgsl_interface::Manifest manifest{.argument_bytes = sizeof(CopyArguments)};
    manifest.use(offsetof(CopyArguments, to), wgsl_interface::Accessor::load);
    manifest.use(offsetof(CopyArguments, to), wgsl_interface::Accessor::store);
    manifest.use(offsetof(CopyArguments, from), wgsl_interface::Accessor::load);
    image_ = wgsl_interface::write_manifest(manifest).append(copy_kernel);
    const detail::KernelImage image{
        .code = image_.c_str(), .threads_per_group = copy_group_size, .indices_per_group = copy_group_size};
    program_ = LW_TRY(ImageProgram::load(context_, "copy", image, 0));
    return {};
}

Result<std::vector<Copier::Part>> Copier::plan(Position to, Position from, std::size_t bytes) const {
    std::vector<Part> parts;
    std::size_t done = 0;
    if (to.buffer != from.buffer && to.offset % 4 == 0 && from.offset % 4 == 0 && bytes >= 4) {
        done = round_down(bytes, 4);
        parts.emplace_back(WordCopy{to, from, done});
    }
    // Two such pieces fit in the one binding that neighbours share.
    const std::size_t longest = context_.info().max_view_bytes / 4;
    for (; done < bytes; done += longest) {
        const std::size_t length = std::min(longest, bytes - done);
        const auto words = static_cast<std::uint32_t>(((to.offset + done) % 4 + length + 3) / 4);
        const CopyArguments arguments{.header = {.count = words}, .to = {.count = length}};
        const ViewRange views[] = {{to + done, length, true}, {from + done, length, false}};
        parts.emplace_back(LW_TRY(program_->invoke(words, std::as_bytes(std::span(&arguments, 1)), views)));
    }
    return parts;
}

}  // namespace lanewise::webgpu
