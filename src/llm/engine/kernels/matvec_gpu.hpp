#pragma once
// The matrix-vector product for GPUs. A group reads one unbroken run of tiles, with its next loads always in flight.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/epilogue.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace lanewise::llm::gpu {

struct Tuning {
    std::uint32_t threads;
    std::uint32_t max_tiles;  ///< Of a group.
    /// Room in shared memory for a copy of the input. With none, the input is read through the cache.
    std::uint32_t staged_floats;
    bool is_webgpu = false;

    /// Threads that share a row. Slice `s` takes pieces `s`, `s + slices`, ... of the group's run.
    [[nodiscard]] constexpr std::uint32_t slices() const { return threads / tile_rows; }
    [[nodiscard]] constexpr std::uint32_t max_rows() const { return max_tiles * tile_rows; }
    /// The floats between two tiles' partial sums; the padding keeps their readers in different banks.
    [[nodiscard]] constexpr std::uint32_t partial_stride() const { return threads + tile_rows; }
};

/// One group sits on each multiprocessor. It leaves room there for a group of the next launch, which asks for its
/// weights while this one still runs.
inline constexpr Tuning cuda_tuning{.threads = 512, .max_tiles = 16, .staged_floats = 6 * 1024};
inline constexpr Tuning cuda_wide_input_tuning{.threads = 512, .max_tiles = 16, .staged_floats = 0};
inline constexpr Tuning webgpu_tuning{.threads = 256, .max_tiles = 2, .staged_floats = 3 * 1024, .is_webgpu = true};
inline constexpr Tuning webgpu_wide_input_tuning{.threads = 256, .max_tiles = 2, .staged_floats = 0, .is_webgpu = true};

/// Threads that add up the input's squares.
inline constexpr std::uint32_t norm_threads = 32;

/// One thread's pieces, in order, a batch at a time.
template <WeightType W, Tuning T>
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
    static constexpr std::uint32_t slices = T.slices();
    static constexpr std::uint32_t step = slices / W::strip_pieces;
    static_assert(slices % W::strip_pieces == 0);
    const W::Strip* strip_;
    std::int32_t left_;
    std::uint32_t piece_, row_;
};

/// Adds up one thread's pieces, and leaves a partial sum for each tile in shared memory.
template <WeightType W, Tuning T>
class PartialSums {
public:
    PartialSums(float* own, std::uint32_t tiles, std::uint32_t pieces_per_row, std::uint32_t slice)
        : own_(own), end_(tiles * T.partial_stride()), pieces_per_row_(pieces_per_row), index_(slice) {
        close_finished_tiles();
    }

    [[nodiscard]] bool done() const { return at_ == end_; }

    void add(const PieceReader<W, T>::Batch& batch, W::Input input) {
        LW_UNROLL
        for (const auto& piece : batch) {
            if (done()) return;
            W::accumulate(sum_, piece, input, index_);
            index_ += T.slices();
            close_finished_tiles();
        }
    }

private:
    void close_finished_tiles() {
        LW_UNROLL_BY(1)
        for (; index_ >= pieces_per_row_ && !done(); index_ -= pieces_per_row_, at_ += T.partial_stride()) {
            own_[at_] = W::total(sum_);
            sum_ = 0;
        }
    }

    float* own_;
    std::uint32_t at_ = 0, end_;
    std::uint32_t pieces_per_row_, index_;
    W::Sum sum_ = 0;
};

template <class Input>
const Word4* words_of(Unchecked<const float> input) {
    return reinterpret_cast<const Word4*>(&input[Input::first(ActivationLayout::of_buffer(input.size()))]);
}

/// Copies the input to shared memory. A barrier must follow.
template <class Input, std::uint32_t Threads>
Input stage_input(Group<Threads> group, Unchecked<const float> input, Word4* staged) {
    const auto layout = ActivationLayout::of_buffer(input.size());
    const Word4* words = words_of<Input>(input);
    const std::uint32_t count = (Input::last(layout) - Input::first(layout)) / 4;
    // Several loads at a time, since their latency is on the path of every launch.
    constexpr std::uint32_t at_once = 3;
    LW_UNROLL_BY(1)
    for (std::uint32_t first = group.local_id(); first < count; first += at_once * Threads) {
        Word4 loaded[at_once];
        LW_UNROLL
        for (std::uint32_t i = 0; i < at_once; ++i) {
            if (first + i * Threads < count) loaded[i] = words[first + i * Threads];
        }
        LW_UNROLL
        for (std::uint32_t i = 0; i < at_once; ++i) {
            if (first + i * Threads < count) staged[first + i * Threads] = loaded[i];
        }
    }
    return Input::at(staged, layout);
}

template <class Input, Tuning T>
Input fetch_input(Group<T.threads> group, Unchecked<const float> input) {
    if constexpr (T.staged_floats == 0) {
        return Input::at(words_of<Input>(input), ActivationLayout::of_buffer(input.size()));
    } else {
        return stage_input<Input>(group, input, group.template shared<Word4, T.staged_floats / 4>().unchecked().data());
    }
}

/// The last threads, which have the least to stage, each add up part of the input's squares.
template <std::uint32_t Threads>
void gather_squares(Group<Threads> group, Unchecked<const float> input, Unchecked<float> squares) {
    const std::uint32_t part = Threads - 1 - group.local_id();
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

template <WeightType W, Tuning T>
void matvec(Group<T.threads> group, ProjectionShape shape, Slice<const float> weights, Slice<const float> activations,
            Slice<const float> bias, Slice<const float> table, Slice<const Progress> progress, Slice<float> output,
            Slice<float> state) {
    if constexpr (T.is_webgpu) {
        target::only<target::Feature::wgsl, target::Feature::check>();
    } else {
        target::only<target::Feature::ptx, target::Feature::cpu>();
    }
    launch_bounds<2>();
    allow_next_launch();
    const std::uint32_t thread = group.local_id();
    const std::uint32_t first_tile = shape.first_tile(group.id());
    const std::uint32_t tiles = shape.first_tile(group.id() + 1) - first_tile;
    const std::uint32_t pieces_per_row = shape.strips * W::strip_pieces;
    const auto* run = reinterpret_cast<const W::Strip*>(weights.unchecked().data()) + first_tile * shape.strips;

    PieceReader<W, T> reader(run, tiles * pieces_per_row, thread / tile_rows, thread % tile_rows);
    typename PieceReader<W, T>::Batch even, odd;
    reader.read(even);
    reader.read(odd);

    const EpilogueMemory memory{bias.unchecked(), table.unchecked(), progress.unchecked(), output.unchecked(),
                                state.unchecked()};
    const std::uint32_t first_row = shape.first_row + first_tile * tile_rows;
    const std::uint32_t row = thread < tiles * tile_rows ? first_row + thread : shape.rows;
    const auto operands = group.template shared<RowOperands, T.max_rows()>().unchecked();
    if (thread < operands.size()) operands[thread] = constant_operands(shape, memory, row);
    const auto residuals = group.template shared<float, T.max_rows()>().unchecked();
    const auto partials = group.template shared<float, T.max_tiles * T.partial_stride()>().unchecked();
    PartialSums<W, T> sums(&partials[thread], tiles, pieces_per_row, thread / tile_rows);

    wait_for_previous_launch();
    const float residual = residual_of(shape, memory, row);
    const auto squares = group.template shared<float, norm_threads>().unchecked();
    if (shape.rms_epsilon) gather_squares(group, activations.unchecked(), squares);
    const auto input = fetch_input<typename W::Input, T>(group, activations.unchecked());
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

    const std::uint32_t own = thread % T.max_rows();
    float product = 0;
    if (thread < tiles * tile_rows) {
        product = tree_sum<T.slices()>(&partials[own / tile_rows * T.partial_stride() + own % tile_rows], tile_rows);
        if (shape.rms_epsilon) product *= rms_factor(shape, tree_sum<norm_threads>(squares.data()));
    }
    finish_rows<T.max_rows()>(group, shape, memory, first_row, tiles * tile_rows, operands[own],
                              product + residuals[own]);
}

}  // namespace lanewise::llm::gpu
