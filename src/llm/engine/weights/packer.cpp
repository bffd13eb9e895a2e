#include "llm/engine/weights/packer.hpp"

#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

namespace lanewise::llm {
namespace {

constexpr std::size_t staging_floats = std::size_t{8} << 20;
/// Below this much work, starting a thread costs more than it saves.
constexpr std::size_t floats_per_thread = std::size_t{1} << 18;

/// Calls `work(i)` for each `i` below `count`, on up to `threads` threads.
template <class Work>
void for_each_in_parallel(std::size_t count, std::size_t threads, const Work& work) {
    threads = std::max<std::size_t>(1, std::min<std::size_t>(threads, std::thread::hardware_concurrency()));
    std::vector<std::future<void>> parts;
    parts.reserve(threads);
    for (std::size_t part = 0; part < threads; ++part) {
        // Deferred work runs in wait(): the first part, and any for which no thread is to be had.
        const auto policy = part == 0 ? std::launch::deferred : std::launch::async | std::launch::deferred;
        parts.push_back(std::async(policy, [&, part] {
            for (std::size_t i = count * part / threads; i < count * (part + 1) / threads; ++i) work(i);
        }));
    }
    for (const auto& part : parts) part.wait();
}

/// Packs up to `tile_rows` rows. What they do not fill, below or to the right, is zero.
template <WeightType W>
void pack_tile(std::span<const SourceRow> rows, std::span<typename W::Strip> tile) {
    std::memset(static_cast<void*>(tile.data()), 0, tile.size_bytes());
    std::vector<float> decoded;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (rows[row].weight == nullptr) continue;
        const Tensor& tensor = *rows[row].weight;
        std::span<const std::byte> bytes = tensor.row(rows[row].index);
        if (tensor.type != W::type) {
            decoded.resize(tensor.columns);
            formats::decode(tensor.type, bytes, decoded);
            bytes = std::as_bytes(std::span(decoded));
        }
        const std::size_t whole = bytes.size() / W::file_bytes;
        for (std::size_t strip = 0; strip < whole; ++strip) W::pack(&bytes[strip * W::file_bytes], tile[strip], row);
        if (whole < tile.size()) {
            std::byte last[W::file_bytes] = {};
            std::ranges::copy(bytes.subspan(whole * W::file_bytes), last);
            W::pack(last, tile[whole], row);
        }
    }
}

template <WeightType W>
std::size_t tile_floats_of(std::span<const SourceRow> rows) {
    return divide_up(rows.front().weight->columns, strip_columns<W>) * sizeof(typename W::Strip) / sizeof(float);
}

std::size_t padded_tiles(std::span<const SourceRow> rows) { return round_up(divide_up(rows.size(), tile_rows), 2); }

template <WeightType W>
void pack_tiles(std::span<const SourceRow> rows, std::size_t tile_floats, float* to) {
    using Strip = W::Strip;
    static_assert(alignof(Strip) <= alignof(Vec<float, 4>));
    const std::size_t tiles = divide_up(rows.size(), tile_rows);
    for_each_in_parallel(tiles, tiles * tile_floats / floats_per_thread, [&](std::size_t tile) {
        const auto rest = rows.subspan(tile * tile_rows);
        pack_tile<W>(rest.first(std::min<std::size_t>(tile_rows, rest.size())),
                     {reinterpret_cast<Strip*>(to + tile * tile_floats), tile_floats * sizeof(float) / sizeof(Strip)});
    });
}

}  // namespace

std::vector<SourceRow> rows_of(const Tensor& weight, const std::optional<Tensor>& bias) {
    std::vector<SourceRow> rows(weight.rows);
    for (std::uint32_t index = 0; index < weight.rows; ++index) rows[index] = {&weight, bias ? &*bias : nullptr, index};
    return rows;
}

std::span<float> Packer::staging(std::size_t floats) {
    staging_.resize(std::max<std::size_t>(staging_.size(), divide_up(floats, 4)));
    return {reinterpret_cast<float*>(staging_.data()), floats};
}

template <class W>
Result<BufferSlice<float>> Packer::add_tiles(std::span<const SourceRow> rows) {
    const std::size_t tile_floats = tile_floats_of<W>(rows);
    auto place = LW_TRY(arena_.take(padded_tiles(rows) * tile_floats));
    if (arena_.measures()) return place;

    const std::size_t rows_at_once = divide_up(staging_floats, tile_floats) * tile_rows;
    for (std::size_t first = 0; first < rows.size(); first += rows_at_once) {
        const auto own = rows.subspan(first, std::min(rows_at_once, rows.size() - first));
        const std::size_t floats = divide_up(own.size(), tile_rows) * tile_floats;
        const std::span<float> packed = staging(floats);
        pack_tiles<W>(own, tile_floats, packed.data());
        LW_TRY(stream_.write(LW_TRY(place.slice(first / tile_rows * tile_floats, floats)), packed));
    }
    return place;
}

Result<DeviceMatrix> Packer::add_host_matrix(const Tensor& tensor) {
    DeviceMatrix matrix{tensor.type, tensor.rows, tensor.columns};
    if (arena_.measures()) return matrix;
    const std::vector<SourceRow> rows = rows_of(tensor);
    return with_weight_type(tensor.type, [&]<WeightType W>() -> Result<DeviceMatrix> {
        const std::size_t tile_floats = tile_floats_of<W>(rows);
        const auto pinned = LW_TRY(LW_TRY(stream_.device()).alloc_pinned<float>(padded_tiles(rows) * tile_floats));
        pack_tiles<W>(rows, tile_floats, pinned.span().data());
        // CUDA gives pinned memory the same address on the device.
        detail::OwnedRegion memory(detail::Buffers::region(pinned));
        matrix.shards.push_back({0, tensor.rows, LW_TRY(detail::Buffers::over<float>(std::move(memory)))});
        return matrix;
    });
}

template <class W>
Result<std::vector<MatrixShard>> Packer::add_shards(std::span<const SourceRow> rows, std::size_t unit_rows) {
    const std::size_t unit_bytes =
        unit_rows / tile_rows * divide_up(rows.front().weight->columns, strip_columns<W>) * sizeof(typename W::Strip);
    const std::size_t most_rows = std::clamp<std::size_t>(max_view_bytes_ / unit_bytes, 1, rows.size()) * unit_rows;
    std::vector<MatrixShard> shards;
    for (std::size_t first = 0; first < rows.size(); first += most_rows) {
        const auto own = rows.subspan(first, std::min(most_rows, rows.size() - first));
        shards.push_back(
            {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(own.size()), LW_TRY(add_tiles<W>(own))});
    }
    return shards;
}

Result<BufferSlice<float>> Packer::add_bias(std::span<const SourceRow> rows) {
    if (std::ranges::none_of(rows, [](const SourceRow& row) { return row.bias != nullptr; })) return {};
    auto place = LW_TRY(arena_.take(rows.size()));
    if (arena_.measures()) return place;

    std::vector<float> bias(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const Tensor* source = rows[row].bias;
        if (source == nullptr) continue;
        const formats::ElementLayout& layout = formats::layout_of(source->type);
        const std::size_t block = rows[row].index / layout.block_values;
        const std::span<float> decoded = staging(layout.block_values);
        formats::decode(source->type, source->bytes.subspan(block * layout.block_bytes, layout.block_bytes), decoded);
        bias[row] = decoded[rows[row].index % layout.block_values];
    }
    LW_TRY(stream_.write(place, bias));
    return place;
}

Result<DeviceMatrix> Packer::add_matrix(std::span<const SourceRow> rows, std::size_t unit_rows) {
    const Tensor& first = *rows.front().weight;
    const bool alike = std::ranges::all_of(
        rows, [&](const SourceRow& row) { return row.weight == nullptr || row.weight->type == first.type; });
    const formats::ElementType type = alike ? first.type : formats::ElementType::f32;
    auto shards = LW_TRY(with_weight_type(type, [&]<WeightType W> { return add_shards<W>(rows, unit_rows); }));
    return DeviceMatrix{type, static_cast<std::uint32_t>(rows.size()), first.columns, std::move(shards)};
}

Result<Linear> Packer::add_linear(std::span<const SourceRow> rows) {
    DeviceMatrix matrix = LW_TRY(add_matrix(rows, std::size_t{2} * tile_rows));
    return Linear{std::move(matrix), LW_TRY(add_bias(rows))};
}

Result<DeviceMatrix> Packer::add_experts(std::span<const std::vector<SourceRow>> experts) {
    const auto expert_rows = static_cast<std::uint32_t>(experts.front().size());
    const std::size_t padded = round_up(expert_rows, 2 * tile_rows);
    std::vector<SourceRow> rows(experts.size() * padded);
    for (std::size_t expert = 0; expert < experts.size(); ++expert)
        std::ranges::copy(experts[expert], &rows[expert * padded]);
    DeviceMatrix matrix = LW_TRY(add_matrix(rows, padded));
    matrix.expert_rows = expert_rows;
    return matrix;
}

Result<BufferSlice<float>> Packer::add_floats(std::span<const float> values) {
    auto place = LW_TRY(arena_.take(values.size()));
    if (!arena_.measures()) LW_TRY(stream_.write(place, values));
    return place;
}

Result<BufferSlice<float>> Packer::add_floats(const Tensor& tensor, std::uint32_t rows) {
    const std::size_t count = std::size_t{rows} * tensor.columns;
    if (arena_.measures()) return arena_.take(count);
    std::vector<float> values(count);
    formats::decode(tensor.type, tensor.bytes.first(rows * tensor.row(0).size()), values);
    return add_floats(values);
}

}  // namespace lanewise::llm
