#pragma once

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

#include <memory>
#include <utility>

namespace lanewise::cuda {

class Fence final : public detail::Fence {
public:
    /// A fence after the stream's work so far. `flags` are those of cuEventCreate.
    static Result<std::shared_ptr<Fence>> record(Context& context, StreamHandle stream, unsigned flags);
    Fence(Context& context, OwnedEvent event) : context_(context), event_(std::move(event)) {}

    bool reached() override;
    Result<void> wait() override;
    Result<double> seconds_since(detail::Fence& earlier) override;

    [[nodiscard]] EventHandle event() const { return event_.get(); }

private:
    Context& context_;
    OwnedEvent event_;
};

}  // namespace lanewise::cuda
