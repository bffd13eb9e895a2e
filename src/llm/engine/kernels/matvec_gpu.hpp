#pragma once
// The matrix-vector product for GPUs. One group sits on each multiprocessor and reads one unbroken run of tiles.
// It leaves room there for a group of the next launch, which asks for its weights while this one still runs.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/epilogue.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace lanewise::llm::gpu {

inline constexpr std::uint32_t threads = 512;
/// Threads that share a row. Slice `s` takes pieces `s`, `s + slices`, ... of the group's run.
inline constexpr std::uint32_t slices = threads / tile_rows;
inline constexpr std::uint32_t max_tiles = 16;
/// An input up to this size is copied to shared memory; a larger one is read through the cache.
inline constexpr std::uint32_t staged_floats = 6 * 1024;
/// The floats between two tiles' partial sums; the padding keeps their readers in different banks.
inline constexpr std::uint32_t partial_stride = threads + tile_rows;
/// Threads that add up the input's squares.
inline constexpr std::uint32_t norm_threads = 32;

/// One thread's pieces, in order, a batch at a time.
template <WeightType W>
class PieceReader {
public:
    using Batch = std::array<typename W::Piece, W::batch>;

    PieceReader(const W::Strip* run, std::uint32_t pieces, std::uint32_t slice, std::uint32_t row)
        : strip_(run + slice / W::strip_pieces),
          left_(static_cast<std::int32_t>(pieces - slice)),
          piece_(slice % W::strip_pieces),
          row_(row) {}

    /// Starts the loads. Entries beyond the run's end are left as they are.
    void read(Batch& batch) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < W::batch; ++i) {
            if (static_cast<std::int32_t>(i * slices) < left_) batch[i] = W::load(strip_[i * step], piece_, row_);
        }
        strip_ += W::batch * step;
        left_ -= W::batch * slices;
    }

private:
    static constexpr std::uint32_t step = slices / W::strip_pieces;
    const W::Strip* strip_;
    std::int32_t left_;
    std::uint32_t piece_, row_;
};

/// Adds up one thread's pieces, and leaves a partial sum for each tile in shared memory.
template <WeightType W>
class PartialSums {
public:
    PartialSums(float* own, std::uint32_t tiles, std::uint32_t pieces_per_row, std::uint32_t slice)
        : own_(own), end_(tiles * partial_stride), pieces_per_row_(pieces_per_row), index_(slice) {
        close_finished_tiles();
    }

    [[nodiscard]] bool done() const { return at_ == end_; }

    void add(const PieceReader<W>::Batch& batch, W::Input input) {
        LW_UNROLL
        for (const auto& piece : batch) {
            if (done()) return;
            W::accumulate(sum_, piece, input, index_);
            index_ += slices;
            close_finished_tiles();
        }
    }

private:
    void close_finished_tiles() {
        LW_UNROLL_BY(1)
        for (; index_ >= pieces_per_row_ && !done(); index_ -= pieces_per_row_, at_ += partial_stride) {
            own_[at_] = W::total(sum_);
            sum_ = 0;
        }
    }

    float* own_;
    std::uint32_t at_ = 0, end_;
    std::uint32_t pieces_per_row_, index_;
    W::Sum sum_ = 0;
};

template <class Input, bool Staged>
Input fetch_input(Group<threads> group, Unchecked<const float> input) {
    const auto layout = ActivationLayout::of_buffer(input.size());
    const auto* words = reinterpret_cast<const Word4*>(&input[Input::first(layout)]);
    if constexpr (!Staged) return Input::at(words, layout);

    const auto staged = group.shared<Word4, Staged ? staged_floats / 4 : 1>().unchecked();
    const std::uint32_t count = (Input::last(layout) - Input::first(layout)) / 4;
    // Two loads at a time, since their latency is on the path of every launch.
    LW_UNROLL_BY(1)
    for (std::uint32_t word = group.local_id(); word < count; word += 2 * threads) {
        const std::uint32_t other = word + threads < count ? word + threads : word;
        const Word4 first = words[word];
        const Word4 second = words[other];
        staged[word] = first;
        staged[other] = second;
    }
    return Input::at(staged.data(), layout);
}

/// The last threads, which have the least to stage, each add up part of the input's squares.
inline void gather_squares(Group<threads> group, Unchecked<const float> input, Unchecked<float> squares) {
    const std::uint32_t part = threads - 1 - group.local_id();
    if (part >= norm_threads) return;
    const auto layout = ActivationLayout::of_buffer(input.size());
    const auto* fours = reinterpret_cast<const Float4*>(&input[layout.squares()]);
    float sum = 0;
    LW_UNROLL_BY(1)
    for (std::uint32_t i = part; i < layout.blocks / 4; i += 2 * norm_threads) {
        const Float4 first = fours[i];
        const Float4 second = i + norm_threads < layout.blocks / 4 ? fours[i + norm_threads] : Float4{};
        sum += tree_sum<4>(first.values) + tree_sum<4>(second.values);
    }
    squares[part] = sum;
}

template <WeightType W, bool Staged>
void matvec(Group<threads> group, ProjectionShape shape, Slice<const float> weights, Slice<const float> activations,
            Slice<const float> bias, Slice<const float> table, Slice<const Progress> progress, Slice<float> output,
            Slice<float> state) {
    launch_bounds<2>();
    allow_next_launch();
    const std::uint32_t thread = group.local_id();
    const std::uint32_t first_tile = shape.first_tile(group.id());
    const std::uint32_t tiles = shape.first_tile(group.id() + 1) - first_tile;
    const std::uint32_t pieces_per_row = shape.strips * W::strip_pieces;
    const auto* run = reinterpret_cast<const W::Strip*>(weights.unchecked().data()) + first_tile * shape.strips;

    PieceReader<W> reader(run, tiles * pieces_per_row, thread / tile_rows, thread % tile_rows);
    typename PieceReader<W>::Batch even, odd;
    reader.read(even);
    reader.read(odd);

    const EpilogueMemory memory{bias.unchecked(), table.unchecked(), progress.unchecked(), output.unchecked(),
                                state.unchecked()};
    const std::uint32_t row = thread < tiles * tile_rows ? first_tile * tile_rows + thread : shape.rows;
    const auto operands = group.shared<RowOperands, max_tiles * tile_rows>().unchecked();
    if (thread < operands.size()) operands[thread] = constant_operands(shape, memory, row);
    const auto residuals = group.shared<float, max_tiles * tile_rows>().unchecked();
    const auto partials = group.shared<float, max_tiles * partial_stride>().unchecked();
    PartialSums<W> sums(&partials[thread], tiles, pieces_per_row, thread / tile_rows);

    wait_for_previous_launch();
    const float residual = residual_of(shape, memory, row);
    const auto squares = group.shared<float, norm_threads>().unchecked();
    if (shape.rms_epsilon) gather_squares(group, activations.unchecked(), squares);
    const auto input = fetch_input<typename W::Input, Staged>(group, activations.unchecked());
    if (thread < operands.size()) residuals[thread] = residual;
    group.barrier();

    LW_UNROLL_BY(1)
    while (!sums.done()) {
        sums.add(even, input);
        reader.read(even);
        sums.add(odd, input);
        reader.read(odd);
    }
    group.barrier();

    const std::uint32_t own = thread % (max_tiles * tile_rows);
    float product = 0;
    if (thread < tiles * tile_rows) {
        product = tree_sum<slices>(&partials[own / tile_rows * partial_stride + own % tile_rows], tile_rows);
        if (shape.rms_epsilon) product *= rms_factor(shape, tree_sum<norm_threads>(squares.data()));
    }
    finish_rows<max_tiles * tile_rows>(group, shape, memory, first_tile * tile_rows, tiles * tile_rows, operands[own],
                                       product + residuals[own]);
}

}  // namespace lanewise::llm::gpu
