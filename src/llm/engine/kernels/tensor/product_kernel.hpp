#pragma once
// The weights are `wgmma`'s left factor, which it takes from registers: they go from memory to the lane that decodes
// them, and never through shared memory. While one warpgroup decodes, the other three keep the tensor cores busy.

#include <lanewise/sm90.hpp>

#include "llm/engine/kernels/bulk_copy.hpp"
#include "llm/engine/kernels/tensor/half_weights.hpp"
#include "llm/engine/kernels/tensor/product_epilogue.hpp"

namespace lanewise::llm::tensor {

/// The input's panels, on their way through shared memory.
template <std::uint32_t Vectors>
struct alignas(1024) InputRing {
    static constexpr std::uint32_t depth = Vectors == few_vectors ? 8 : 4;
    /// A stage is filled again a whole step after its use, so that the thread that does it seldom waits.
    static constexpr std::uint32_t lead = depth - 2;

    std::uint32_t panels[depth][2][Vectors * panel_words];
    sm90::Barrier landed[depth], freed[depth];

    void start() {
        LW_UNROLL
        for (std::uint32_t stage = 0; stage < depth; ++stage) {
            landed[stage].start(1);
            freed[stage].start(product_subgroups);
        }
        sm90::fence_for_async();
    }

    /// `turn` counts the group's steps. The second panel lies `distance` words after the first.
    void fill(std::uint32_t turn, const std::uint32_t* first, std::uint32_t distance, std::uint32_t bytes) {
        const std::uint32_t stage = turn % depth;
        if (turn >= depth) freed[stage].wait(turn / depth - 1);
        landed[stage].arrive_expecting(2 * bytes);
        copy_bulk(panels[stage][0], first, bytes, landed[stage]);
        copy_bulk(panels[stage][1], first + distance, bytes, landed[stage]);
    }

    [[nodiscard]] sm90::MatrixDescriptor factor(std::uint32_t turn) const {
        return sm90::MatrixDescriptor::of(panels, 16, 8 * panel_words * 4, sm90::Swizzle::bytes_128)
            .advanced(turn % depth * sizeof panels[0]);
    }
};

/// A lane's way through its two rows of each block.
template <WeightType W>
class RowReader {
public:
    using Runs = std::array<WeightRun<W>, 2>;

    RowReader(const ProductShape& shape, const float* weights, std::uint32_t thread, std::uint32_t step)
        : shape_(shape),
          strips_(reinterpret_cast<const W::Strip*>(weights)),
          tile_(step / shape.division.block_steps * product_subgroups + thread / 32),
          run_(step % shape.division.block_steps * 4 + thread % 4),
          row_(thread % 32 / 4 * 2) {}

    /// Starts a step's loads, and moves on. Subgroups beyond the last row repeat the last tile.
    void read(Runs& runs) {
        const typename W::Strip* tile = strips_ + std::min(tile_, (shape_.rows - 1) / tile_rows) * shape_.strips;
        LW_UNROLL
        for (std::uint32_t odd = 0; odd < 2; ++odd)
            runs[odd].load(tile, row_ + odd, run_, shape_.strips * W::strip_pieces);
        run_ += 4;
        if (run_ < 4 * shape_.division.block_steps) return;
        run_ %= 4;
        tile_ += product_subgroups;
    }

private:
    const ProductShape& shape_;
    const W::Strip* strips_;
    std::uint32_t tile_, run_, row_;
};

/// Adds the products of `Panels` panels from `first`. `decoded()` is called once it has no more use for `runs`.
template <std::uint32_t Vectors, std::uint32_t Panels, WeightType W>
void add_panels(Sums<Vectors>& sums, const std::array<WeightRun<W>, 2>& runs, std::uint32_t first,
                sm90::MatrixDescriptor input, const auto& decoded) {
    constexpr std::uint32_t panel_slabs = 4, slab_bytes = 32;
    std::array<std::uint32_t, 4> slabs[Panels * panel_slabs];
    LW_UNROLL
    for (std::uint32_t panel = 0; panel < Panels; ++panel) {
        const HalfWords even = runs[0].decode(first + panel);
        const HalfWords odd = runs[1].decode(first + panel);
        LW_UNROLL
        for (std::uint32_t slab = 0; slab < panel_slabs; ++slab) {
            auto& own = slabs[panel * panel_slabs + slab];
            own = {even[2 * slab], odd[2 * slab], even[2 * slab + 1], odd[2 * slab + 1]};
            sm90::pin(own);
        }
    }
    decoded();
    sm90::pin(sums);
    sm90::wgmma_fence();
    LW_UNROLL
    for (std::uint32_t slab = 0; slab < Panels * panel_slabs; ++slab) {
        const std::uint32_t panel = first + slab / panel_slabs;
        sm90::wgmma<half>(sums, slabs[slab],
                          input.advanced(panel * Vectors * panel_words * 4 + slab % panel_slabs * slab_bytes));
    }
    sm90::wgmma_commit();
    sm90::wgmma_wait();
    sm90::pin(sums);
}

/// A subgroup's end of the Exchange. Each share has one slot there, as it hands over one part at most.
template <std::uint32_t Vectors>
struct Handover {
    static constexpr std::uint32_t fours = Vectors / 8;
    Subgroup subgroup;
    Float4* sums;
    std::uint32_t* flags;

    void give(std::uint32_t share, const Sums<Vectors>& own) const {
        LW_UNROLL
        for (std::uint32_t i = 0; i < fours; ++i)
            place(share)[i * 32] = {own[4 * i], own[4 * i + 1], own[4 * i + 2], own[4 * i + 3]};
        subgroup.barrier();
        if (subgroup.is_leader()) ptx<"st.release.gpu.global.b32 [%0], 1;">(&flags[slot(share)]);
    }

    /// Adds the parts of the `others` shares from `first` that are not `share`, always in the same order.
    void collect(std::uint32_t share, std::uint32_t first, std::uint32_t others, Sums<Vectors>& own) const {
        const auto other = [&](std::uint32_t index) { return first + index + (first + index >= share); };
        if (subgroup.lane() < others) {
            std::uint32_t* flag = &flags[slot(other(subgroup.lane()))];
            while (ptx<"ld.acquire.gpu.global.b32 %0, [%1];", std::uint32_t>(flag) == 0) {
            }
            *flag = 0;
        }
        subgroup.barrier();
        constexpr std::uint32_t at_once = Vectors == few_vectors ? 4 : 1;
        LW_UNROLL_BY(1)
        for (std::uint32_t index = 0; index < others; index += at_once) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < at_once * fours; ++i) {
                const bool exists = index + i / fours < others;
                const Float4 four = ptx<"ld.global.cg.v4.f32 {%0, %1, %2, %3}, [%4];", Float4>(
                    &place(other(exists ? index + i / fours : index))[i % fours * 32]);
                LW_UNROLL
                for (std::uint32_t k = 0; k < 4; ++k) own[i % fours * 4 + k] += exists ? four[k] : 0;
            }
        }
    }

private:
    [[nodiscard]] std::uint32_t slot(std::uint32_t share) const { return share * product_subgroups + subgroup.id(); }
    [[nodiscard]] Float4* place(std::uint32_t share) const { return sums + slot(share) * fours * 32 + subgroup.lane(); }
};

/// Each run of `Vectors` vectors has a group for each share. All the groups are resident at once, or none waits.
template <WeightType W, std::uint32_t Vectors>
void product(Group<product_threads> group, ProductShape shape, Slice<const float> weights,
             Slice<const std::uint32_t> input, Slice<const float> factors, Slice<const float> bias,
             Slice<const float> rope, Slice<const Progress> progress, Slice<float> output, Slice<float> cache,
             Slice<float> parts, Slice<std::uint32_t> flags) {
    target::only<target::Feature::sm_90a>();
    launch_bounds<1>();
    allow_next_launch();
    using Ring = InputRing<Vectors>;
    const Subgroup subgroup = group.subgroup();
    const std::uint32_t thread = group.local_id();
    const std::uint32_t lane = subgroup.lane();
    const Division& division = shape.division;
    const std::uint32_t share = group.id() % division.shares;
    const std::uint32_t first_vector = group.id() / division.shares * Vectors;
    const std::uint32_t count = std::min(Vectors, shape.count - first_vector);
    const std::uint32_t first_step = division.first_step(share);
    const std::uint32_t turns = division.first_step(share + 1) - first_step;

    const std::uint32_t tile = subgroup.id();
    RowReader<W> reader(shape, weights.unchecked().data(), thread, first_step);
    typename RowReader<W>::Runs runs;
    reader.read(runs);

    Ring& ring = group.shared<Ring, 1>().unchecked()[0];
    std::uint32_t filled_step = first_step % division.block_steps;
    // The warpgroups take turns at it, so that none falls behind.
    const auto fill = [&](std::uint32_t turn) {
        const HalfLayout layout{shape.count};
        if (thread == turn % 4 * 128 && turn < turns) {
            ring.fill(turn, &input.unchecked()[layout.panel_start(2 * filled_step, first_vector)],
                      layout.panel_start(1, 0), count * panel_words * 4);
        }
        if (++filled_step == division.block_steps) filled_step = 0;
    };
    if (thread == 0) ring.start();
    const auto vectors = group.shared<VectorOperands, Vectors>().unchecked();
    const std::uint32_t own_vector = first_vector + std::min(product_threads - 1 - thread, count - 1);
    const bool has_vector = thread >= product_threads - Vectors;
    Progress now;
    if (has_vector && shape.epilogue == Epilogue::heads) now = progress.unchecked()[own_vector];
    group.barrier();

    wait_for_previous_launch();
    LW_UNROLL_BY(1)
    for (std::uint32_t turn = 0; turn < Ring::lead; ++turn) fill(turn);
    if (has_vector) vectors[product_threads - 1 - thread] = {factors.unchecked()[own_vector], now.position, now.cell};
    group.barrier();

    const auto take_turn = [&](Sums<Vectors>& sums, std::uint32_t turn) {
        ring.landed[turn % Ring::depth].wait(turn / Ring::depth);
        // From a shuffle the assembler knows that all lanes agree, and works out the addresses once for them.
        const sm90::MatrixDescriptor panels = ring.factor(subgroup.shuffle(turn, 0));
        const auto read_next = [&] {
            if (turn + 1 < turns) reader.read(runs);
        };
        if constexpr (Vectors == few_vectors) {
            add_panels<Vectors, 2>(sums, runs, 0, panels, read_next);
        } else {
            // The sums leave registers for one panel's weights only.
            add_panels<Vectors, 1>(sums, runs, 0, panels, [] {});
            add_panels<Vectors, 1>(sums, runs, 1, panels, read_next);
        }
        if (lane == 0) ring.freed[turn % Ring::depth].arrive();
        fill(turn + Ring::lead);
        subgroup.barrier();
    };

    LW_UNROLL_BY(1)
    for (std::uint32_t turn = 0; turn < turns;) {
        const std::uint32_t block = (first_step + turn) / division.block_steps;
        const std::uint32_t end = std::min(turns, (block + 1) * division.block_steps - first_step);
        Sums<Vectors> sums{};
        LW_UNROLL_BY(1)
        for (; turn < end; ++turn) take_turn(sums, turn);

        const std::uint32_t first_share = division.share_of(block * division.block_steps);
        const std::uint32_t others = division.share_of((block + 1) * division.block_steps - 1) - first_share;
        const std::uint32_t first_slot = (group.id() - share) * product_subgroups;
        const Handover<Vectors> handover{
            subgroup, reinterpret_cast<Float4*>(&parts.unchecked()[first_slot * tile_rows * Vectors]),
            &flags.unchecked()[first_slot]};
        if (share != first_share + division.collecting_part(tile, others + 1)) {
            handover.give(share, sums);
        } else {
            if (others != 0) handover.collect(share, first_share, others, sums);
            const Outlet outlet{vectors.data(),     first_vector,     count, bias.unchecked(), rope.unchecked(),
                                output.unchecked(), cache.unchecked()};
            // Read afresh, or all that follows from it would be worked out before the loop, and spilled.
            const auto own_lane = ptx<"mov.u32 %0, %laneid;", std::uint32_t>();
            outlet.finish<Vectors>(shape, sums, block * block_rows + tile * tile_rows + own_lane / 4 * 2, own_lane);
        }
        subgroup.barrier();
    }
}

}  // namespace lanewise::llm::tensor
