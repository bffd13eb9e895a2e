#pragma once
// Turns an image into a whole WGSL module. WebGPU refuses a dispatch that binds one buffer both read-only and
// writable, or a range twice where either is writable, so the declarations depend on how a launch's views alias.

#include "wgsl_interface/manifest.hpp"

namespace lanewise::wgsl_interface {

// All bindings are in group 0.
inline constexpr std::uint32_t arguments_binding = 0;  ///< Uniform, of `uniform_bytes`.
inline constexpr std::uint32_t fault_binding = 1;      ///< A FaultRecord, if the kernel reports faults.
inline constexpr std::uint32_t first_view_binding = 2;

/// Zero until a thread faults. The first to do so fills it.
struct FaultRecord {
    std::uint32_t site;
    std::uint32_t image_tag;
    std::uint32_t claimed;
    std::uint32_t padding;
};

/// A uniform array holds whole quads.
constexpr std::uint32_t uniform_bytes(std::uint32_t argument_bytes) { return (argument_bytes + 15) / 16 * 16; }

/// How the views of a launch are spread over storage bindings. A binding's length is a multiple of 16 bytes.
struct Pattern {
    std::vector<std::uint32_t> binding_of_view;  ///< In the manifest's order, counted from `first_view_binding`.
    std::vector<bool> writable;                  ///< For each of those bindings.
    std::uint32_t shared_quads = 1;              ///< Of dynamic shared memory, which a module must also fix.
    bool operator==(const Pattern&) const = default;
};

/// The pattern in which each view has a buffer of its own.
Pattern unaliased_pattern(const Manifest& manifest);

enum class Dialect : std::uint8_t {
    standard,  ///< As the specification and browsers have it.
    naga,      ///< wgpu-native's, which refuses `enable subgroups;`.
};

std::string whole_module(std::string_view image, const Manifest& manifest, const Pattern& pattern, Dialect dialect);
/// With the unaliased pattern.
Result<std::string> whole_module(std::string_view image, Dialect dialect);

}  // namespace lanewise::wgsl_interface
