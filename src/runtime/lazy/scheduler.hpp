#pragma once
// Spreads a run's work over spare streams. Work stays on the stream of what it must follow and otherwise starts on
// another; fences join them, so the host does not wait.

#include "runtime/lazy/hazards.hpp"
#include "runtime/lazy/placement.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <span>

namespace lanewise::detail {

class Scheduler final : public Placement {
public:
    Result<void> start_as_zeros(Region /*buffer*/, Frontier& /*frontier*/) override { return {}; }
    Result<void> write(Region to, std::span<const std::byte> bytes, Frontier& frontier) override;
    Result<void> copy(Region to, Region from, Frontier& frontier) override;
    Result<void> launch(DeviceState& device, const Launcher& launch, Frontier& frontier) override;
    void close() override;
    [[nodiscard]] std::vector<StreamState*> borrowed_streams() const override;

private:
    struct Track {
        std::shared_ptr<Lane> lane;
        Frontier followed;            ///< What its stream has been made to wait for.
        std::uint64_t last_turn = 0;  ///< When it was last chosen.

        [[nodiscard]] StreamState& stream() const { return *lane->stream; }
    };

    /// Picks a track of `device` and holds it back until `frontier` and the hazards of `touches` are behind it.
    /// The work whose results the touches may see is added to `frontier`.
    Result<Track*> begin(DeviceState& device, std::span<const Touch> touches, bool is_upload, Frontier& frontier);
    /// Notes the work that has been queued since `begin`.
    Result<void> end(const Track& track, std::span<const Touch> touches, Frontier& frontier);

    void collect_outside_work(const Touch& touch, Frontier& sources, Frontier& readers);
    Result<Track*> choose(DeviceState& device, StreamRole role, const Frontier& before);

    std::deque<Track> tracks_;
    Hazards hazards_;
    std::uint64_t turns_ = 0;
};

}  // namespace lanewise::detail
