#pragma once
// How training is going.

#include <lanewise/result.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace lanewise::nn {

/// A bar on standard error, or a line for each tenth where that is not a terminal.
class ProgressBar {
public:
    explicit ProgressBar(std::uint32_t steps);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// Takes `Trainer::losses()`.
    void show(std::span<const float> losses);

private:
    struct Bar;
    std::unique_ptr<Bar> bar_;
    std::uint32_t steps_;
    std::uint64_t tenths_ = 0;
};

/// Draws the losses by step as an SVG picture, atomically. A long run's are averaged to 500 points.
[[nodiscard]] Result<void> save_loss_curve(std::span<const float> losses, const std::filesystem::path& file);

}  // namespace lanewise::nn
