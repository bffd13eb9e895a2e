#include "runtime/spare_streams.hpp"

#include "runtime/stream_state.hpp"

#include <utility>

namespace lanewise::detail {
namespace {

constexpr std::size_t most_spares_of_a_role = 16;

}  // namespace

Result<Shared<StreamState>> SpareStreams::take(StreamRole role) {
    std::vector<Shared<StreamState>>& spares = by_role_[std::to_underlying(role)];
    if (const std::scoped_lock lock(mutex_); !spares.empty()) {
        Shared<StreamState> stream = std::move(spares.back());
        spares.pop_back();
        return stream;
    }
    return device_.create_stream();
}

void SpareStreams::give_back(StreamRole role, const Shared<StreamState>& stream) {
    std::vector<Shared<StreamState>>& spares = by_role_[std::to_underlying(role)];
    const std::scoped_lock lock(mutex_);
    if (spares.size() < most_spares_of_a_role) spares.push_back(stream);
}

}  // namespace lanewise::detail
