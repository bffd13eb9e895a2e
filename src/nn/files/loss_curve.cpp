#include <lanewise/nn/progress.hpp>

#include "formats/atomic_file.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace lanewise::nn {
namespace {

constexpr std::size_t most_points = 500;

/// Maps a range of values to pixels.
struct Axis {
    double least;
    double most;
    double from;
    double to;

    [[nodiscard]] double operator()(double value) const {
        return from + (value - least) / (most - least) * (to - from);
    }

    /// A few multiples of 1, 2 or 5 times a power of ten, at least `closest` apart.
    [[nodiscard]] std::vector<double> ticks(double closest) const {
        const double wanted = std::max((most - least) / 8, closest);
        const double power = std::pow(10, std::floor(std::log10(wanted)));
        const double spacing = power * (wanted <= power ? 1 : wanted <= 2 * power ? 2 : wanted <= 5 * power ? 5 : 10);
        std::vector<double> values;
        for (auto i = std::llround(std::ceil(least / spacing)); static_cast<double>(i) * spacing <= most; ++i)
            values.push_back(static_cast<double>(i) * spacing);
        return values;
    }
};

}  // namespace

Result<void> save_loss_curve(std::span<const float> losses, const std::filesystem::path& file) {
    if (losses.empty() || !std::ranges::all_of(losses, [](float loss) { return std::isfinite(loss); })) {
        return failure(ErrorKind::invalid_argument, "{}: a loss curve needs losses, all finite", file.string());
    }
    const std::size_t stretch = (losses.size() + most_points - 1) / most_points;
    std::vector<std::pair<double, double>> points;
    Axis loss{0, 1e-30, 380, 20};
    for (std::size_t first = 0; first < losses.size(); first += stretch) {
        const std::span part = losses.subspan(first, std::min(stretch, losses.size() - first));
        const double mean = std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
        points.emplace_back(first + part.size(), mean);
        loss.least = std::min(loss.least, mean);
        loss.most = std::max(loss.most, mean);
    }
    const Axis step{0, static_cast<double>(losses.size()), 70, 690};

    std::string picture =
        R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="720" height="430" font-family="sans-serif" font-size="13">
<rect width="720" height="430" fill="white"/>
<text x="380" y="422" text-anchor="middle">step</text>
<text transform="translate(16 200) rotate(-90)" text-anchor="middle">loss</text>
)svg";
    for (const double value : loss.ticks(0)) {
        picture += text(
            R"(<path d="M70 {0:.1f}H690" stroke="#ddd"/><text x="62" y="{0:.1f}" dy="4" text-anchor="end">{1:.4g}</text>)"
            "\n",
            loss(value), value);
    }
    for (const double value : step.ticks(1)) {
        picture += text(
            R"(<path d="M{0:.1f} 20V380" stroke="#ddd"/><text x="{0:.1f}" y="400" text-anchor="middle">{1:.0f}</text>)"
            "\n",
            step(value), value);
    }
    picture += R"(<polyline fill="none" stroke="#1a62c4" stroke-width="1.5" points=")";
    for (const auto& [x, y] : points) picture += text("{:.1f},{:.1f} ", step(x), loss(y));
    return formats::write_atomically(file, picture + "\"/>\n</svg>\n");
}

}  // namespace lanewise::nn
