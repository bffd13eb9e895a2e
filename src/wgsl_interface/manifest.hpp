#pragma once
// What a WGSL image tells the runtime, in the comment lines at its start.
//
// An image is a module without bindings or directives, whose entry point is `main`. It reaches the outside only
// through these functions, which bindings.hpp adds once a launch shows which views share a buffer:
//
//     argument(word: u32) -> u32                       argument4(quad: u32) -> vec4<u32>
//     viewSLOT_load(word: u32) -> u32                  viewSLOT_store(word: u32, value: u32)
//     viewSLOT_load4(quad: u32) -> vec4<u32>           viewSLOT_store4(quad: u32, value: vec4<u32>)
//     viewSLOT_atomic_OP(word: u32, value: u32) -> u32
//     viewSLOT_compare_exchange(word: u32, expected: u32, desired: u32) -> u32
//     report(site: u32)                                which ignores 0
//     const lanewise_shared_quads: u32                 the length of its dynamic shared memory, at least 1
//
// Names that start with `lanewise_` are taken too. Indices count from the start of the view's binding, and
// ViewSlot::address is the view's offset from there in bytes. Any view may turn out to be bound writable, so what is
// loaded from one is never uniform in WGSL's sense.

#include <lanewise/result.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::wgsl_interface {

enum class Accessor : std::uint8_t {
    load,
    store,
    load4,
    store4,
    atomic_add,
    atomic_sub,
    atomic_and,
    atomic_or,
    atomic_xor,
    atomic_umin,
    atomic_umax,
    atomic_exchange,
    atomic_load,  ///< Ignores its value.
    compare_exchange,
};
inline constexpr std::uint32_t accessor_count = static_cast<std::uint32_t>(Accessor::compare_exchange) + 1;

/// The enumerator's name.
std::string_view name_of(Accessor accessor);
std::optional<Accessor> accessor_named(std::string_view name);
/// "view16_load4".
std::string function_name(std::uint32_t slot, Accessor accessor);

class Accessors {
public:
    void add(Accessor accessor) { bits_ |= bit(accessor); }
    void add(Accessors others) { bits_ |= others.bits_; }
    [[nodiscard]] bool has(Accessor accessor) const { return (bits_ & bit(accessor)) != 0; }
    [[nodiscard]] bool has_atomics() const { return bits_ >= bit(Accessor::atomic_add); }
    /// Whether they need a writable binding, as even an atomic load does.
    [[nodiscard]] bool writes() const { return has(Accessor::store) || has(Accessor::store4) || has_atomics(); }
    bool operator==(const Accessors&) const = default;

private:
    static constexpr std::uint32_t bit(Accessor accessor) { return 1U << static_cast<std::uint32_t>(accessor); }
    std::uint32_t bits_ = 0;
};

struct ViewUse {
    std::uint32_t slot = 0;  ///< The offset of its ViewSlot in the argument block.
    Accessors accessors;
    bool operator==(const ViewUse&) const = default;
};

struct Manifest {
    std::uint32_t argument_bytes = 0;
    bool reports_faults = false;
    bool uses_subgroups = false;
    bool has_dynamic_shared = false;
    std::vector<ViewUse> views;  ///< Only those that the kernel accesses.

    /// Notes that the kernel calls this accessor, and returns the function's name.
    std::string use(std::uint32_t slot, Accessor accessor);
    bool operator==(const Manifest&) const = default;
};

/// The lines that an image starts with.
std::string write_manifest(const Manifest& manifest);
Result<Manifest> read_manifest(std::string_view image);

}  // namespace lanewise::wgsl_interface
