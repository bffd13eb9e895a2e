#include "gfx/webgpu/native_window.hpp"
#include "message/message.hpp"

#include <map>
#include <mutex>

namespace lanewise::gfx {

Result<ClaimedWindow> ClaimedWindow::take(const NativeWindow& window, const void* connection, std::uint64_t number) {
    static std::mutex mutex;
    static auto& claims = *new std::map<std::pair<const void*, std::uint64_t>, std::weak_ptr<void>>;
    const std::scoped_lock lock(mutex);
    std::erase_if(claims, [](const auto& entry) { return entry.second.expired(); });
    ClaimedWindow claimed;
    claimed.window_ = window;
    claimed.claim_ = std::make_shared<bool>();
    if (claims.try_emplace({connection, number}, claimed.claim_).second) return claimed;
    return failure(ErrorKind::invalid_argument, "surface: the window already has one; drop that first");
}

}  // namespace lanewise::gfx
