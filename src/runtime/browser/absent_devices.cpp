// A browser has no driver to load, and no threads for kernels on the host.

#include "message/message.hpp"
#include "runtime/check/check.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cuda/cuda.hpp"

#include <lanewise/detail/tensor_descriptor.hpp>

namespace lanewise {
namespace {

std::unexpected<Error> absent(std::string_view name) {
    return failure(ErrorKind::not_found, "there is no {} device in a browser; use webgpu", name);
}

}  // namespace

std::vector<DeviceInfo> cuda::list_devices() { return {}; }
std::vector<DeviceInfo> cpu::list_devices() { return {}; }
Result<std::unique_ptr<detail::Backend>> cuda::open_backend(std::uint32_t /*ordinal*/) { return absent("cuda"); }
Result<std::unique_ptr<detail::Backend>> cpu::open_backend() { return absent("cpu"); }
Result<std::unique_ptr<detail::Backend>> check::open_backend() { return absent("check"); }

bool detail::has_tensor_copy_engine(Region /*memory*/) { return false; }

Result<detail::TensorDescriptor> detail::describe_tensor(Region /*memory*/, const TensorGeometry& /*geometry*/) {
    return absent("cuda");
}

}  // namespace lanewise
