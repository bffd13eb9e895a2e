#pragma once
// A row of `lanewise bench algo`.
//
// To add rows, put a file in cases/. It is found by itself, and compiles alone as the target bench_algo_FILE. It gives
// each row a function that makes the inputs (see inputs.hpp) and returns a Trial, and lists them in a Registration:
//
//     Result<Trial> prepare_negate(const Setting& setting) {
//         const std::size_t count = setting.choose(1 << 28, 1 << 24, 1000);
//         const BufferSlice<float> x = LW_TRY(random_buffer<float>(setting.stream, count, 1));
//         return Trial{.size = text("{} f32", count), .work = 8.0 * count, .call = ..., .is_right = ...};
//     }
//     const Registration registration{{"negate", Unit::bytes, prepare_negate}};
//
// The row of the same name in bench/algo_peers.py does the same work as Scale::full.

#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli::algo_bench {

enum class Scale : std::uint8_t {
    full,     ///< The peers' size.
    reduced,  ///< For a processor, or a GPU that cannot hold more: views under 128 MiB, and a call well under a second.
    small,    ///< For tests, even on `check`.
};

struct Setting {
    Stream stream;
    const DeviceInfo& device;
    Scale scale;

    template <class T>
    [[nodiscard]] T choose(T full, T reduced, T small) const {
        return scale == Scale::full ? full : scale == Scale::reduced ? reduced : small;
    }
    /// Whether Trial::serial_peer would be timed, and so whether to make its inputs.
    [[nodiscard]] bool wants_serial_peer() const { return device.kind == DeviceKind::cpu; }
};

/// The functions own their buffers: capture each as a BufferSlice, by value.
struct Trial {
    std::string size;  ///< For the table: "4096x4096x4096".
    double work = 0;   ///< Of one call, in the case's unit.
    /// Queues the work on the setting's stream. It is called many times.
    std::function<Result<void>()> call;
    /// Looks at a sample of the result, after the first call.
    std::function<Result<bool>()> is_right;
    /// The same work by the standard library, on one thread. Optional.
    std::function<void()> serial_peer;
};

/// Shown as GB/s, TFLOP/s and G/s.
enum class Unit : std::uint8_t { bytes, operations, items };

struct Case {
    std::string_view name;
    Unit unit;
    /// A case that lacks memory or support, here or in its first call, is tried at a lower scale and then skipped.
    Result<Trial> (*prepare)(const Setting& setting);
};

inline std::vector<Case>& every_case() {
    static std::vector<Case> cases;
    return cases;
}

struct Registration {
    Registration(std::initializer_list<Case> cases) { every_case().insert(every_case().end(), cases); }
};

}  // namespace lanewise::cli::algo_bench
