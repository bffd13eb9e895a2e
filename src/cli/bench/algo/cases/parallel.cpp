// Transform, reduce, scan and sort.

#include "cli/bench/algo/case.hpp"
#include "cli/bench/algo/inputs.hpp"
#include "message/message.hpp"

#include <lanewise/algo/reduce.hpp>
#include <lanewise/algo/scan.hpp>
#include <lanewise/algo/sort.hpp>
#include <lanewise/algo/transform.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>

namespace lanewise::cli::algo_bench {
namespace {

std::uint32_t vector_length(const Setting& setting) { return setting.choose(1 << 28, 1 << 24, 1000); }

/// A serial peer's copy of a buffer; empty where there is no such peer.
template <class T>
Result<std::shared_ptr<std::vector<T>>> host_copy(const Setting& setting, const BufferSlice<T>& buffer) {
    return std::make_shared<std::vector<T>>(setting.wants_serial_peer() ? LW_TRY(buffer.read()) : std::vector<T>());
}

/// Whether `found` is the sum of the first `count` values of seed 1. Such a sum is about the root of the count.
bool is_sum(float found, std::uint32_t count) {
    double sum = 0;
    for (std::uint32_t i = 0; i < count; ++i) sum += random_value<float>(i, 1);
    return std::abs(found - sum) < 1e-4 * std::sqrt(count);
}

Result<Trial> prepare_transform(const Setting& setting) {
    const Stream stream = setting.stream;
    const std::uint32_t count = vector_length(setting);
    const BufferSlice<float> a = LW_TRY(random_buffer<float>(stream, count, 1));
    const BufferSlice<float> b = LW_TRY(random_buffer<float>(stream, count, 2));
    const BufferSlice<float> out = LW_TRY(stream.alloc<float>(count));
    const auto is_right = [=]() -> Result<bool> {
        for (const std::uint32_t i : sample_indices(count)) {
            if (LW_TRY(read_element(out, i)) != random_value<float>(i, 1) + random_value<float>(i, 2)) return false;
        }
        return true;
    };
    const auto host_a = LW_TRY(host_copy(setting, a));
    const auto host_b = LW_TRY(host_copy(setting, b));
    const auto host_out = LW_TRY(host_copy(setting, out));
    return Trial{
        .size = text("{} f32", count),
        .work = 12.0 * count,
        .call = [=] { return algo::transform(stream, a, b, out, std::plus{}); },
        .is_right = is_right,
        .serial_peer =
            [=] { std::transform(host_a->begin(), host_a->end(), host_b->begin(), host_out->begin(), std::plus{}); }};
}

Result<Trial> prepare_reduce(const Setting& setting) {
    const Stream stream = setting.stream;
    const std::uint32_t count = vector_length(setting);
    const BufferSlice<float> in = LW_TRY(random_buffer<float>(stream, count, 1));
    const BufferSlice<float> sum = LW_TRY(stream.alloc<float>(1));
    const auto host_in = LW_TRY(host_copy(setting, in));
    const auto host_sum = std::make_shared<float>();
    return Trial{.size = text("{} f32", count),
                 .work = 4.0 * count,
                 .call = [=] { return algo::reduce(stream, in, sum); },
                 .is_right = [=]() -> Result<bool> { return is_sum(LW_TRY(read_element(sum, 0)), count); },
                 .serial_peer = [=] { *host_sum = std::reduce(host_in->begin(), host_in->end()); }};
}

Result<Trial> prepare_scan(const Setting& setting) {
    const Stream stream = setting.stream;
    const std::uint32_t count = vector_length(setting);
    const BufferSlice<float> in = LW_TRY(random_buffer<float>(stream, count, 1));
    const BufferSlice<float> out = LW_TRY(stream.alloc<float>(count));
    const auto is_right = [=]() -> Result<bool> {
        for (const std::uint32_t length : {1U, count / 7, count}) {
            if (!is_sum(LW_TRY(read_element(out, length - 1)), length)) return false;
        }
        return true;
    };
    const auto host_in = LW_TRY(host_copy(setting, in));
    const auto host_out = LW_TRY(host_copy(setting, out));
    return Trial{.size = text("{} f32", count),
                 .work = 8.0 * count,
                 .call = [=] { return algo::inclusive_scan(stream, in, out); },
                 .is_right = is_right,
                 .serial_peer = [=] { std::inclusive_scan(host_in->begin(), host_in->end(), host_out->begin()); }};
}

Result<Trial> prepare_sort(const Setting& setting) {
    using Key = std::uint32_t;
    const Stream stream = setting.stream;
    const std::uint32_t count = setting.choose(1 << 26, 1 << 20, 1000);
    const BufferSlice<Key> in = LW_TRY(random_buffer<Key>(stream, count, 1));
    const BufferSlice<Key> out = LW_TRY(stream.alloc<Key>(count));
    // No two keys are equal, so a key's place is the number of smaller ones.
    const auto is_right = [=]() -> Result<bool> {
        for (const std::uint32_t place : {0U, count / 7, count / 2, count - 1}) {
            const Key key = LW_TRY(read_element(out, place));
            std::uint32_t smaller = 0;
            std::uint32_t equal = 0;
            for (std::uint32_t i = 0; i < count; ++i) {
                smaller += random_value<Key>(i, 1) < key ? 1 : 0;
                equal += random_value<Key>(i, 1) == key ? 1 : 0;
            }
            if (smaller != place || equal != 1) return false;
        }
        return true;
    };
    const auto host_in = LW_TRY(host_copy(setting, in));
    const auto host_out = LW_TRY(host_copy(setting, out));
    const auto serial_peer = [=] {
        *host_out = *host_in;
        std::sort(host_out->begin(), host_out->end());
    };
    return Trial{.size = text("{} u32", count),
                 .work = static_cast<double>(count),
                 .call = [=] { return algo::sort(stream, in, out); },
                 .is_right = is_right,
                 .serial_peer = serial_peer};
}

const Registration registration{{"transform", Unit::bytes, prepare_transform},
                                {"reduce", Unit::bytes, prepare_reduce},
                                {"scan", Unit::bytes, prepare_scan},
                                {"sort", Unit::items, prepare_sort}};

}  // namespace
}  // namespace lanewise::cli::algo_bench
