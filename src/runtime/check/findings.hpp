#pragma once
// What is wrong with one launch, as its user reads it.

#include <lanewise/detail/abi.hpp>
#include <lanewise/result.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::check {

enum class Flaw : std::uint8_t {
    fault,  ///< What every device reports.
    out_of_range,
    read_only,
    misaligned,
    divergence,
    race,
    unwritten,
    endless_wait,
};

struct Finding {
    struct Note {
        std::uint32_t site;
        std::string text;
    };

    Flaw flaw;
    std::uint32_t site;
    std::uint32_t other_site = 0;
    std::string summary;
    std::vector<Note> notes;
    std::string_view help;
};

/// Keeps the first finding of each kind at each pair of sites, up to a limit.
class Findings {
public:
    /// `group_size` is 0 for a launch over indices.
    Findings(const detail::KernelInfo& kernel, const detail::KernelImage& image, std::uint32_t group_size)
        : kernel_(kernel), image_(image), group_size_(group_size) {}

    [[nodiscard]] bool wants(Flaw flaw, std::uint32_t site, std::uint32_t other_site = 0) const;
    void add(Finding finding);
    [[nodiscard]] bool empty() const { return findings_.empty(); }

    /// "thread 3 of group 1", or "index 67".
    [[nodiscard]] std::string thread_name(std::uint32_t global_id) const;

    /// Causes come before their likely effects, and a `fault_site` other than 0 before all. Needs: a finding.
    [[nodiscard]] Error to_error(std::uint32_t fault_site) const;

private:
    [[nodiscard]] std::string place_of(std::uint32_t site) const;

    const detail::KernelInfo& kernel_;
    const detail::KernelImage& image_;
    std::uint32_t group_size_;
    std::vector<Finding> findings_;
};

}  // namespace lanewise::check
