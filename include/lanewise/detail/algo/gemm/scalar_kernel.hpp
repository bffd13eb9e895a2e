#pragma once
// GEMM on a GPU's ordinary arithmetic. Each thread adds up outer products in registers, while the next step's factors
// pass through its other registers into the other half of shared memory.

#include <lanewise/detail/algo/gemm/epilogue.hpp>
#include <lanewise/detail/algo/gemm/plan.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

/// The threads are a square of 16 by 16, and each has four by four of every 64 by 64 sums. Lanes that differ in the
/// lowest bit share their columns, and in the next their rows, which halves the passes that a wide load of either
/// takes.
template <class Sum, std::uint32_t Rows, std::uint32_t Columns>
struct OuterProducts {
    using value_type = Sum;
    struct Layout {
        static constexpr std::uint32_t threads = gemm_threads;
        static constexpr std::uint32_t lanes = 16;
        static constexpr std::uint32_t run = 4;
    };
    static constexpr std::uint32_t rows = Rows;
    static constexpr std::uint32_t columns = Columns;
    static constexpr std::uint32_t own_rows = Rows / 16;
    static constexpr std::uint32_t own_columns = Columns / 16;

    static std::uint32_t row_of(std::uint32_t i, std::uint32_t top = 0) {
        const std::uint32_t thread = lanewise::detail::lanewise_local_id();
        return top + (thread / 64 * 4 + thread / 16 % 2 * 2 + thread % 2) * 4 + (i / 4 * 64 + i % 4);
    }
    static std::uint32_t column_of(std::uint32_t j, std::uint32_t left = 0) {
        const std::uint32_t thread = lanewise::detail::lanewise_local_id();
        return left + (thread / 32 % 2 * 8 + thread / 2 % 8) * 4 + (j / 4 * 64 + j % 4);
    }

    Sum own[own_rows][own_columns];
};

/// Brings one aligned factor into shared memory, with its outer dimension along the rows.
template <class T, std::uint32_t Outer, std::uint32_t Depth>
class FactorFeed {
public:
    using Four = Vec<T, 4>;
    /// In Fours. The spare one spreads a transposing store over the banks.
    static constexpr std::uint32_t row_length = Outer / 4 + 1;
    static constexpr std::uint32_t step_length = Depth * row_length;

    FactorFeed(std::uint32_t thread, Slice<const T> factor, const MatrixLayout& layout, std::uint32_t batch,
               std::uint32_t outer, std::uint32_t inner)
        : runs_down_(layout.column_stride != 1),
          first_(reinterpret_cast<const Four*>(factor.unchecked().data())),
          stride_(Depth * layout.column_stride / 4) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::uint32_t number = i * gemm_threads + thread;
            const std::uint32_t across = runs_down_ ? number % (Outer / 4) * 4 : number / 2 % Outer;
            const std::uint32_t along = runs_down_ ? number / (Outer / 4) : number / 2 / Outer * 8 + number % 2 * 4;
            places_[i] = along * row_length * 4 + across;
            offsets_[i] = layout.offset(layout.batches > 1 ? batch : 0, outer + across, inner + along) / 4;
            left_[i] = outer + across < layout.rows ? static_cast<std::int32_t>(layout.columns - inner - along) : 0;
        }
    }

    void fetch() {
        LW_UNROLL
        for (std::uint32_t i = 0; i < count; ++i) {
            fetched_[i] = {};
            if (left_[i] > 0) fetched_[i] = first_[offsets_[i]];
            offsets_[i] += stride_;
            left_[i] -= Depth;
        }
    }

    void deposit(Four* step) const {
        LW_UNROLL
        for (std::uint32_t i = 0; i < count; ++i) {
            if (runs_down_) {
                step[places_[i] / 4] = fetched_[i];
                continue;
            }
            LW_UNROLL
            for (std::uint32_t k = 0; k < 4; ++k)
                reinterpret_cast<T*>(step)[places_[i] + k * row_length * 4] = fetched_[i][k];
        }
    }

private:
    static constexpr std::uint32_t count = Outer * Depth / 4 / gemm_threads;

    bool runs_down_;
    const Four* first_;
    std::uint64_t stride_;
    std::uint64_t offsets_[count];
    std::uint32_t places_[count];
    std::int32_t left_[count];  ///< Of the inner dimension.
    Four fetched_[count];
};

template <GemmTuning Tuning, class T, class Out, class Epilogue, class... Extras>
struct ScalarGemm {
    using Sums = OuterProducts<T, Tuning.rows, Tuning.columns>;
    using LeftFeed = FactorFeed<T, Tuning.rows, Tuning.depth>;
    using RightFeed = FactorFeed<T, Tuning.columns, Tuning.depth>;
    using Four = Vec<T, 4>;
    /// WebGPU's least 16 KiB hold one step of a small block, but not two.
    static constexpr std::uint32_t halves = Tuning.rows > 64 ? 2 : 1;

    Epilogue epilogue;
    GemmWork work;
    GemmOutput output;
    MatrixLayout a_layout;
    MatrixLayout b_layout;  ///< Transposed.

    static void multiply(Sums& sums, const Four* left, const Four* right) {
        tile::detail::repeat<Tuning.depth>([&](std::uint32_t k) {
            Four rows[Sums::own_rows / 4];
            Four columns[Sums::own_columns / 4];
            LW_UNROLL
            for (std::uint32_t i = 0; i < Sums::own_rows; i += 4)
                rows[i / 4] = left[k * LeftFeed::row_length + Sums::row_of(i) / 4];
            LW_UNROLL
            for (std::uint32_t j = 0; j < Sums::own_columns; j += 4) {
                columns[j / 4] = right[k * RightFeed::row_length + Sums::column_of(j) / 4];
            }
            tile::detail::repeat<Sums::own_rows, Sums::own_columns>([&](std::uint32_t i, std::uint32_t j) {
                // To and fro, so that each product shares a register with the one before.
                if (i % 2 == 1) j = Sums::own_columns - 1 - j;
                sums.own[i][j] += rows[i / 4][i % 4] * columns[j / 4][j % 4];
            });
        });
    }

    void operator()(Group<gemm_threads> group, Slice<const T> a, Slice<const T> b, Slice<Out> c,
                    Extras... extras) const {
        if constexpr (Tuning.rows > large_scalar_gemm.rows) {
            target::only<target::Feature::ptx>();
        } else {
            target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
        }
        launch_bounds<Tuning.resident>();
        Four* const left = group.shared<Four, halves * LeftFeed::step_length>().unchecked().data();
        Four* const right = group.shared<Four, halves * RightFeed::step_length>().unchecked().data();
        const GemmBlock block = work.template block<Tuning>(group.id());
        const std::uint32_t inner = block.part * work.steps * Tuning.depth;
        LeftFeed from_a(group.local_id(), a, a_layout, block.batch, block.top, inner);
        RightFeed from_b(group.local_id(), b, b_layout, block.batch, block.left, inner);

        Sums sums{};
        from_a.fetch();
        from_b.fetch();
        LW_UNROLL_BY(1)
        for (std::uint32_t step = 0; step < work.steps; ++step) {
            const std::uint32_t half = step % halves;
            if (halves == 1) group.barrier();
            from_a.deposit(left + half * LeftFeed::step_length);
            from_b.deposit(right + half * RightFeed::step_length);
            from_a.fetch();
            from_b.fetch();
            group.barrier();
            multiply(sums, left + half * LeftFeed::step_length, right + half * RightFeed::step_length);
        }
        finish_block(group, sums, work, block, c, output, epilogue, extras...);
    }
};

}  // namespace lanewise::algo::detail
