#pragma once
// Kernels that reduce each row of a matrix to a summary, and then map its elements. Each is written once, over a
// Worker: on a GPU a team of threads that holds the row in registers, and on the CPU one thread with plain loops.
//
// A row that is longer than a group holds is cut into parts. The kernel then runs twice: to summarise the parts, and,
// once the summaries are merged, to map them. `Summary{}` is that of no elements, and `merged(a, b)` joins two.

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/shaped_buffer.hpp>

#include "algo/network/pack.hpp"
#include "algo/network/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace lanewise::algo::detail {

/// A kernel's unchecked view of a matrix.
template <class T>
struct Rows {
    T* first;
    std::uint32_t stride;

    T* operator[](std::uint32_t row) const { return first + std::uint64_t{row} * stride; }
};

template <class T>
struct RowArrangement {
    using Element = T;
    using Readable = Rows<const T>;
    using Writable = Rows<T>;
    using Own = lanewise::detail::NoView<lanewise::detail::Access::disjoint>;

    struct Whole {
        Rows<T> rows;
        operator Rows<T>() const { return rows; }
        operator Rows<const T>() const { return {rows.first, rows.stride}; }
    };
    [[nodiscard]] Whole whole(T* first, std::size_t /*count*/) const { return {{first, stride}}; }

    std::uint32_t stride;
};

/// What a kernel takes as Rows.
template <class T>
lanewise::detail::ArrangedBuffer<T, RowArrangement<T>> rows_of(const ShapedBuffer<T, 2>& matrix) {
    return {matrix.elements(), {matrix.arrangement().strides[0]}};
}

/// Whether each row starts at a multiple of 16 bytes.
template <class T>
bool has_aligned_rows(const ShapedBuffer<T, 2>& matrix) {
    return matrix.elements().is_aligned_to(wide_bytes) && matrix.arrangement().strides[0] % wide<T> == 0;
}
template <class T>
bool has_aligned_rows(const BufferSlice<T>& vector) {
    return vector.size() == 0 || vector.is_aligned_to(wide_bytes);
}

enum class RowPhase : std::uint8_t { whole, summarise, map };

struct RowPlan {
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    std::uint32_t team = 1;    ///< How many threads share a part: a power of two.
    std::uint32_t parts = 1;   ///< Of each row.
    std::uint32_t slots = 0;   ///< How many rows the launch works on at a time.
    std::uint32_t rounds = 0;  ///< How many rows a slot takes in turn.
    RowPhase phase = RowPhase::whole;
};

/// Combines the values of each `team` consecutive threads, and hands them all the result.
template <class T, class Combine>
T team_reduce(Group<row_threads> group, std::uint32_t team, T value, T identity, Combine combine) {
    constexpr std::uint32_t fewest_lanes = 4;
    const Subgroup subgroup = group.subgroup();
    const auto among = [&](std::uint32_t lanes) {
        LW_UNROLL_BY(1)
        for (std::uint32_t mask = 1; mask < lanes; mask *= 2) value = combine(value, subgroup.shuffle_xor(value, mask));
    };
    among(std::min(team, subgroup.size()));
    if (team <= subgroup.size()) return value;

    const auto partial = group.shared<T, row_threads / fewest_lanes>().unchecked();
    group.barrier();
    if (subgroup.is_leader()) partial[subgroup.id()] = value;
    group.barrier();
    const std::uint32_t count = team / subgroup.size();
    const std::uint32_t first = subgroup.id() & ~(count - 1);
    value = identity;
    LW_UNROLL_BY(1)
    for (std::uint32_t other = 0; other < count; ++other) value = combine(value, partial[first + other]);
    return value;
}

/// A row that may be absent, and then has `fill` in every column.
template <class T>
struct PerColumn {
    Slice<const T> values;
    float fill;
};

/// A GPU's thread, as one of the team that works on a part of a row. An index `i` names one of the thread's elements.
template <class T, std::uint32_t Width, RowTuning Tuning>
class TeamWorker {
    static constexpr std::uint32_t elements = Width > 1 ? Tuning.wide_elements : Tuning.narrow_elements;
    static constexpr std::uint32_t packs = elements / Width;
    using Elements = Pack<T, Width>;

public:
    using Element = T;
    static constexpr std::uint32_t threads = row_threads;

    struct Held {
        float operator[](std::uint32_t i) const { return own[i / Width][i % Width]; }
        Elements own[packs];
    };
    using ColumnSums = std::array<float, elements>;

    /// `most_groups` is a wish: each part of a row has a group at least.
    static RowPlan plan(std::uint32_t rows, std::uint32_t columns, std::uint32_t most_groups) {
        const std::uint32_t smallest = Width > 1 ? smallest_wide_team : smallest_narrow_team;
        const std::uint32_t wanted = std::max(divide_up(columns, elements), std::min(columns / Width, smallest));
        RowPlan plan{rows, columns, std::bit_ceil(std::min(wanted, threads)), divide_up(columns, threads * elements)};
        const std::uint32_t teams = threads / plan.team;
        plan.rounds = divide_up(divide_up(rows, teams), std::max(most_groups / plan.parts, 1U));
        plan.slots = divide_up(rows, plan.rounds);
        return plan;
    }

    TeamWorker(Group<threads> group, const RowPlan& plan) : group_(group), plan_(plan) {
        target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
        launch_bounds<Tuning.resident_groups>();
        const std::uint32_t team = group.global_id() >> std::countr_zero(plan.team);
        slot_ = team / plan.parts;
        part_ = team % plan.parts;
        first_ = part_ * threads * elements + (group.local_id() & (plan.team - 1)) * Width;
    }

    /// Calls `work(row)` in all of the group's threads alike. A team that has no row then holds no elements.
    template <class Work>
    void for_each_row(Work work) {
        LW_UNROLL_BY(1)
        for (std::uint32_t round = 0; round < plan_.rounds; ++round) {
            const std::uint32_t top = round * plan_.slots;
            row_ = top + slot_;
            reach_ = slot_ < std::min(plan_.slots, plan_.rows - top) ? reach() : 0;
            work(row_);
        }
    }

    /// How many elements the team holds.
    [[nodiscard]] float count() const {
        return static_cast<float>(std::min(plan_.columns - part_ * threads * elements, threads * elements));
    }

    [[nodiscard]] Held load(const T* row) const {
        Held held{};
        for_each_pack([&](std::uint32_t pack) { held.own[pack] = pack_in(row, pack); });
        return held;
    }
    [[nodiscard]] Held load(PerColumn<T> vector) const {
        Held held{};
        for_each_pack([&](std::uint32_t pack) { held.own[pack] = pack_in(vector, pack); });
        return held;
    }

    /// The largest `term(i)` of the team's elements, and no less than the lowest finite number.
    template <class Term>
    [[nodiscard]] float max(Term term) const {
        constexpr float lowest = std::numeric_limits<float>::lowest();
        constexpr auto larger = [](float a, float b) { return __builtin_fmaxf(a, b); };
        float peak = lowest;
        for_each([&](std::uint32_t i) { peak = larger(peak, term(i)); });
        return team_reduce(group_, plan_.team, peak, lowest, larger);
    }

    /// For each term, the sum of `term(i)` over the team's elements.
    template <class... Terms>
    [[nodiscard]] auto sums(Terms... terms) const {
        using Sums = std::array<float, sizeof...(Terms)>;
        constexpr auto add = [](Sums a, const Sums& b) {
            LW_UNROLL
            for (std::uint32_t k = 0; k < a.size(); ++k) a[k] += b[k];
            return a;
        };
        Sums own{};
        for_each([&](std::uint32_t i) { own = add(own, {terms(i)...}); });
        return team_reduce(group_, plan_.team, own, Sums{}, add);
    }

    /// The whole row's summary, where `summarise()` gives that of the team's elements. While parts are being
    /// summarised, the rest of the round does nothing.
    template <class Summary, class Summarise>
    [[nodiscard]] Summary summary(Slice<Summary> of_parts, Summarise summarise) {
        const std::uint64_t first = std::uint64_t{row_} * plan_.parts;
        if (plan_.phase == RowPhase::map) return reach_ > 0 ? of_parts.unchecked()[first] : Summary{};
        const Summary own = summarise();
        if (plan_.phase == RowPhase::summarise) {
            if (group_.local_id() == 0 && reach_ > 0) of_parts.unchecked()[first + part_] = own;
            reach_ = 0;
        }
        return own;
    }

    /// Sets each element to `value(i, elements of the vectors...)`.
    template <class Value, class... Vectors>
    void store(T* row, Value value, Vectors... vectors) const {
        for_each_pack([&](std::uint32_t pack) {
            *reinterpret_cast<Elements*>(row + first_ + offset_of(pack)) = [&](const auto... given) {
                return Elements::of([&](std::uint32_t k) { return value(pack * Width + k, given[k]...); });
            }(pack_in(vectors, pack)...);
        });
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for_each_pack([&](std::uint32_t pack) {
            LW_UNROLL
            for (std::uint32_t k = 0; k < Width; ++k) visit(pack * Width + k);
        });
    }

    /// Zeros to add to at `[i]`. `finish` leaves them in `of_slots`, which has a row for each slot or is empty.
    [[nodiscard]] ColumnSums start(Slice<float> /*of_slots*/) const { return {}; }
    void finish(Slice<float> of_slots, const ColumnSums& sums) {
        reach_ = slot_ < plan_.slots && !of_slots.empty() ? reach() : 0;
        float* const own = of_slots.unchecked().data() + std::uint64_t{slot_} * plan_.columns + first_;
        for_each_pack([&](std::uint32_t pack) {
            *reinterpret_cast<Pack<float, Width>*>(own + offset_of(pack)) =
                Pack<float, Width>::of([&](std::uint32_t k) { return sums[pack * Width + k]; });
        });
    }

private:
    /// How far the row goes on from the thread's first element.
    [[nodiscard]] std::uint32_t reach() const { return plan_.columns - std::min(plan_.columns, first_); }
    [[nodiscard]] std::uint32_t offset_of(std::uint32_t pack) const { return pack * Width * plan_.team; }

    template <class Visit>
    void for_each_pack(Visit visit) const {
        LW_UNROLL_BY(packs)
        for (std::uint32_t pack = 0; pack < packs; ++pack) {
            if (offset_of(pack) < reach_) visit(pack);
        }
    }

    [[nodiscard]] Elements pack_in(const T* row, std::uint32_t pack) const {
        return *reinterpret_cast<const Elements*>(row + first_ + offset_of(pack));
    }
    [[nodiscard]] Elements pack_in(PerColumn<T> vector, std::uint32_t pack) const {
        if (vector.values.empty()) return Elements::of([&](std::uint32_t /*k*/) { return vector.fill; });
        return pack_in(vector.values.unchecked().data(), pack);
    }

    Group<threads> group_;
    RowPlan plan_;
    std::uint32_t slot_;
    std::uint32_t part_;
    std::uint32_t first_;
    std::uint32_t row_ = 0;
    std::uint32_t reach_ = 0;
};

/// The CPU's thread, with the calls of a TeamWorker. It takes whole rows, and `i` is a column.
template <class T>
class LoopWorker {
public:
    using Element = T;
    static constexpr std::uint32_t threads = 1;

    static RowPlan plan(std::uint32_t rows, std::uint32_t columns, std::uint32_t /*most_groups*/) {
        const std::uint32_t rounds = std::max(divide_up(rows, most_cpu_tasks), divide_up(smallest_cpu_task, columns));
        return {.rows = rows, .columns = columns, .slots = divide_up(rows, rounds), .rounds = rounds};
    }

    LoopWorker(Group<1> group, const RowPlan& plan) : plan_(plan), slot_(group.id()) {
        target::only<target::Feature::cpu>();
    }

    template <class Work>
    void for_each_row(Work work) const {
        const std::uint32_t top = slot_ * plan_.rounds;
        const std::uint32_t end = top + std::min(plan_.rounds, plan_.rows - top);
        for (std::uint32_t row = top; row < end; ++row) work(row);
    }

    [[nodiscard]] float count() const { return static_cast<float>(plan_.columns); }

    struct Held {
        float operator[](std::size_t i) const { return row[i]; }
        const T* row;
    };
    [[nodiscard]] Held load(const T* row) const { return {row}; }
    struct HeldVector {
        float operator[](std::size_t i) const {
            return vector.values.empty() ? vector.fill : static_cast<float>(vector.values.unchecked()[i]);
        }
        PerColumn<T> vector;
    };
    [[nodiscard]] HeldVector load(PerColumn<T> vector) const { return {vector}; }

    template <class Term>
    [[nodiscard]] float max(Term term) const {
        return reduce(std::numeric_limits<float>::lowest(), term, [](float a, float b) { return a < b ? b : a; });
    }
    template <class... Terms>
    [[nodiscard]] std::array<float, sizeof...(Terms)> sums(Terms... terms) const {
        return {static_cast<float>(reduce(0.0, terms, [](double a, double b) { return a + b; }))...};
    }

    template <class Summary, class Summarise>
    [[nodiscard]] Summary summary(Slice<Summary> /*of_parts*/, Summarise summarise) const {
        return summarise();
    }

    template <class Value, class... Vectors>
    void store(T* row, Value value, Vectors... vectors) const {
        for_each([&](std::size_t i) { row[i] = value(i, load(vectors)[i]...); });
    }

    template <class Visit>
    void for_each(Visit visit) const {
        LW_UNROLL_BY(1)
        for (std::size_t i = 0; i < plan_.columns; ++i) visit(i);
    }

    [[nodiscard]] float* start(Slice<float> of_slots) const {
        float* const own = of_slots.unchecked().data() + std::uint64_t{slot_} * plan_.columns;
        if (!of_slots.empty()) std::fill_n(own, plan_.columns, 0.F);
        return own;
    }
    void finish(Slice<float> /*of_slots*/, const float* /*sums*/) const {}

private:
    /// Independent lanes make a loop that vectorises without reordering any arithmetic.
    template <class Value, class Term, class Combine>
    [[nodiscard]] Value reduce(Value identity, Term term, Combine combine) const {
        constexpr std::size_t width = 64;
        Value lanes[width];
        std::fill_n(lanes, width, identity);
        for (std::size_t first = 0; first < plan_.columns; first += width) {
            const std::size_t count = std::min(width, plan_.columns - first);
            LW_UNROLL_BY(1)
            for (std::size_t lane = 0; lane < count; ++lane) lanes[lane] = combine(lanes[lane], term(first + lane));
        }
        LW_UNROLL_BY(1)
        for (std::size_t half = width / 2; half > 0; half /= 2) {
            LW_UNROLL_BY(1)
            for (std::size_t lane = 0; lane < half; ++lane) lanes[lane] = combine(lanes[lane], lanes[lane + half]);
        }
        return lanes[0];
    }

    RowPlan plan_;
    std::uint32_t slot_;
};

/// Leaves each row's summary in the place of its first part's.
template <class Summary>
void merge_parts(Group<row_threads> group, std::uint32_t parts, Slice<Summary> of_parts) {
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    constexpr auto merge = [](const Summary& a, const Summary& b) { return merged(a, b); };
    const Slice<Summary> own = of_parts.slice(std::uint64_t{group.id()} * parts, parts);
    Summary summary{};
    for (std::uint32_t part = group.local_id(); part < parts; part += row_threads) summary = merge(summary, own[part]);
    summary = team_reduce(group, row_threads, summary, Summary{}, merge);
    if (group.local_id() == 0) own[0] = summary;
}

/// Each row has a team of its own, or a few resident groups take turns at the rows, and so can sum their columns.
enum class RowSharing : std::uint8_t { spread, resident };

/// Chooses the Worker, and calls `run(std::type_identity<Worker>{}, plan)`. The matrix is not empty.
template <class T, RowTuning Tuning, class Run>
Result<void> with_worker(const Stream& stream, Extent<2> extent, bool is_aligned, RowSharing sharing, Run run) {
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const std::uint32_t most_groups =
        sharing == RowSharing::resident ? device.compute_units * Tuning.resident_groups : UINT32_MAX / row_threads;
    const auto with = [&]<class Worker>(std::type_identity<Worker> worker) {
        return run(worker, Worker::plan(extent[0], extent[1], most_groups));
    };
    if (device.kind == DeviceKind::cpu) return with(std::type_identity<LoopWorker<T>>{});
    if (is_aligned && extent[1] % wide<T> == 0) return with(std::type_identity<TeamWorker<T, wide<T>, Tuning>>{});
    return with(std::type_identity<TeamWorker<T, 1, Tuning>>{});
}

/// Runs `Kernel(group, plan, summaries, arguments...)` in the phases that the plan needs.
template <class Worker, class Summary, auto Kernel, class... Arguments>
Result<void> launch_rows(const Stream& stream, RowPlan plan, const Arguments&... arguments) {
    const Groups<Worker::threads> groups{divide_up(plan.slots, Worker::threads / plan.team) * plan.parts};
    const std::size_t count = plan.parts > 1 ? std::size_t{plan.rows} * plan.parts : 1;
    const Buffer<Summary> summaries = LW_TRY(stream.alloc_for_overwrite<Summary>(count));
    if (plan.parts > 1) {
        plan.phase = RowPhase::summarise;
        LW_TRY(stream.launch(groups, kernel<Kernel>, plan, summaries, arguments...));
        LW_TRY(stream.launch(Groups<row_threads>{plan.rows}, kernel<merge_parts<Summary>>, plan.parts, summaries));
        plan.phase = RowPhase::map;
    }
    return stream.launch(groups, kernel<Kernel>, plan, summaries, arguments...);
}

}  // namespace lanewise::algo::detail
