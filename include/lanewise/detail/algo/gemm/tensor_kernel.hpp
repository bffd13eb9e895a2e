#pragma once
// GEMM on tensor cores. A group stays for many blocks, and one pipeline runs on across them, so that the next block's
// factors arrive while this one's epilogue runs.

#include <lanewise/detail/algo/gemm/epilogue.hpp>
#include <lanewise/detail/algo/gemm/plan.hpp>
#include <lanewise/target.hpp>
#include <lanewise/tile.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

/// How an aligned factor lies in its Source.
struct FactorOrder {
    bool runs_down;  ///< The Source's rows are the inner dimension.
    bool is_batched;
};

template <class T, std::uint32_t Outer, std::uint32_t Inner>
struct FactorBlock {
    static constexpr bool may_run_down = sizeof(T) == 2;
    union {
        tile::Shared<T, Outer, Inner> across;
        tile::Shared<T, Inner, Outer> down;
    };

    template <class Loader, class Stored>
    void load(Loader& loader, const tile::Source<Stored>& source, FactorOrder order, std::uint32_t batch,
              std::uint32_t outer, std::uint32_t inner) {
        const tile::Source<Stored> matrix = source.matrix(order.is_batched ? batch : 0);
        if constexpr (may_run_down) {
            if (order.runs_down) return loader(down, matrix, inner, outer);
        }
        loader(across, matrix, outer, inner);
    }

    /// Calls `use` with the block as outer by inner, and as its transpose.
    template <class Use>
    void with_order(FactorOrder order, Use use) const {
        if constexpr (may_run_down) {
            if (order.runs_down) return use(tile::transposed(down), down);
        }
        use(across, tile::transposed(across));
    }
};

/// `Stored` is `T`, or `float` for `tf32`.
template <GemmTuning Tuning, class T, class Stored, class Out, class Epilogue, class... Extras>
struct TensorGemm {
    static constexpr std::uint32_t depth = Tuning.depth / sizeof(T);
    using Sums = tile::Tile<SumOf<T>, Tuning.rows, Tuning.columns, tile::Fragments<gemm_threads>>;
    struct Stage {
        FactorBlock<T, Tuning.rows, depth> a;
        FactorBlock<T, Tuning.columns, depth> b;
    };

    Epilogue epilogue;
    GemmWork work;
    GemmOutput output;
    FactorOrder a_order;
    FactorOrder b_order;

    void operator()(Group<Tuning.threads()> group, tile::Source<Stored> a, tile::Source<Stored> b, Slice<Out> c,
                    Extras... extras) const {
        target::only<target::Feature::sm_80, target::Feature::check>();
        launch_bounds<Tuning.resident>();
        const auto fill = [&, number = group.id(), step = 0U, block = GemmBlock{}](auto& loader, Stage& stage,
                                                                                   std::uint32_t) mutable {
            if (step == 0) block = work.template block<Tuning>(number);
            const std::uint32_t inner = (block.part * work.steps + step) * depth;
            stage.a.load(loader, a, a_order, block.batch, block.top, inner);
            stage.b.load(loader, b, b_order, block.batch, block.left, inner);
            if (++step < work.steps) return;
            step = 0;
            number += group.count();
        };
        const std::uint32_t steps = divide_up(work.blocks() - group.id(), group.count()) * work.steps;
        tile::with_loader<gemm_threads, Stage, Tuning.stages>(group, steps, fill, [&](auto team, auto& stages) {
            for (std::uint32_t number = group.id(); number < work.blocks(); number += group.count()) {
                Sums sums{};
                LW_UNROLL_BY(1)
                for (std::uint32_t step = 0; step < work.steps; ++step) multiply(team, sums, stages.next());
                finish_block(team, sums, work, work.template block<Tuning>(number), c, output, epilogue, extras...);
            }
        });
    }

    void multiply(auto team, Sums& sums, const Stage& stage) const {
        stage.a.with_order(a_order, [&](const auto& left, const auto& /*transposed*/) {
            stage.b.with_order(
                b_order, [&](const auto& /*transposed*/, const auto& right) { tile::mma(team, sums, left, right); });
        });
    }
};

}  // namespace lanewise::algo::detail
