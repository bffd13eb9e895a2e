#pragma once

#include <lanewise/detail/gfx_states.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace lanewise::gfx {

enum class Filter : std::uint8_t { nearest, linear };
enum class Wrap : std::uint8_t { clamp, repeat, mirror };
/// The new value is on the left, and the stored one on the right.
enum class Compare : std::uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

struct SamplerOptions {
    Filter magnify = Filter::linear;
    Filter minify = Filter::linear;
    std::optional<Filter> mipmaps = Filter::linear;  ///< Between levels. With none, only the first is read.
    Wrap wrap_u = Wrap::clamp;
    Wrap wrap_v = Wrap::clamp;
    std::uint16_t anisotropy = 1;    ///< Up to 16. Above 1, every filter must be linear.
    std::optional<Compare> compare;  ///< For a `sampler_comparison`.
};

/// A shared handle that any thread may use.
class Sampler {
public:
    /// Empty: to use it is an error.
    Sampler() = default;

    [[nodiscard]] static Result<Sampler> create(const Device& device, const SamplerOptions& options = {});

    explicit operator bool() const { return state_ != nullptr; }

private:
    friend detail::GfxInternals;
    explicit Sampler(std::shared_ptr<const detail::SamplerState> state) : state_(std::move(state)) {}

    std::shared_ptr<const detail::SamplerState> state_;
};

}  // namespace lanewise::gfx
