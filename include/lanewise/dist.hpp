#pragma once
// Collectives among the processes that `mpirun` starts: over NCCL where each has its own NVIDIA GPU, and else over
// Open MPI. Both are loaded at run time, and one process needs neither. Every rank makes the same calls in the same
// order, from one thread at a time. A collective takes its place in the stream's order, and cannot be recorded.

#include <lanewise/buffer.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace lanewise::dist {

enum class Transport : std::uint8_t { automatic, none, mpi, nccl };
enum class Reduction : std::uint8_t { sum, min, max };

template <class T>
concept Number = std::same_as<T, float> || std::same_as<T, double> || (std::integral<T> && sizeof(T) >= 4);

namespace detail {

class Link;
enum class Collective : std::uint8_t { all_reduce, all_gather, reduce_scatter, broadcast };
enum class Element : std::uint8_t { byte, i32, u32, i64, u64, f32, f64 };

template <Number T>
constexpr Element element_of() {
    if (std::floating_point<T>) return sizeof(T) == 4 ? Element::f32 : Element::f64;
    if (std::signed_integral<T>) return sizeof(T) == 4 ? Element::i32 : Element::i64;
    return sizeof(T) == 4 ? Element::u32 : Element::u64;
}

struct Exchange {
    Collective collective;
    BufferSlice<std::byte> in;
    BufferSlice<std::byte> out;
    std::size_t element_bytes;
    Element element = Element::byte;
    Reduction reduction = Reduction::sum;
    std::uint32_t root = 0;
};

}  // namespace detail

/// Ends a collective that has been started. Call it once.
using Finish = std::function<Result<void>()>;

/// A shared handle.
class Communicator {
public:
    /// Joins the job, if there is one, and opens this rank's device. `device` is as for Device::open, but a name with
    /// no number deals a machine's GPUs out to its ranks.
    [[nodiscard]] static Result<Communicator> open(std::string_view device = "",
                                                   Transport transport = Transport::automatic);
    /// One rank, whatever the job.
    Communicator(Device device) : device_(std::move(device)) {}

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] std::uint32_t rank() const { return rank_; }
    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] Transport transport() const { return transport_; }

    /// Each rank's `values` become the combination of all.
    template <Number T>
    [[nodiscard]] Result<void> all_reduce(const Stream& stream, const BufferSlice<T>& values,
                                          Reduction reduction = Reduction::sum) const {
        return LW_TRY(start_all_reduce(stream, values, reduction))();
    }
    /// The same, beside whatever the stream is given before the finish, which must leave `values` alone.
    template <Number T>
    [[nodiscard]] Result<Finish> start_all_reduce(const Stream& stream, const BufferSlice<T>& values,
                                                  Reduction reduction = Reduction::sum) const {
        const auto bytes = LW_TRY(values.template as<std::byte>());
        return start(stream,
                     {detail::Collective::all_reduce, bytes, bytes, sizeof(T), detail::element_of<T>(), reduction});
    }

    /// `out` becomes each rank's `in`, in the order of the ranks.
    template <class T>
    [[nodiscard]] Result<void> all_gather(const Stream& stream, const BufferSlice<T>& in,
                                          const BufferSlice<T>& out) const {
        return LW_TRY(start(stream, {detail::Collective::all_gather, LW_TRY(in.template as<std::byte>()),
                                     LW_TRY(out.template as<std::byte>()), sizeof(T)}))();
    }

    /// `out` becomes this rank's share of the combination of every `in`.
    template <Number T>
    [[nodiscard]] Result<void> reduce_scatter(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out,
                                              Reduction reduction = Reduction::sum) const {
        return LW_TRY(
            start(stream, {detail::Collective::reduce_scatter, LW_TRY(in.template as<std::byte>()),
                           LW_TRY(out.template as<std::byte>()), sizeof(T), detail::element_of<T>(), reduction}))();
    }

    /// Each rank's `values` become those of `root`.
    template <class T>
    [[nodiscard]] Result<void> broadcast(const Stream& stream, const BufferSlice<T>& values,
                                         std::uint32_t root = 0) const {
        const auto bytes = LW_TRY(values.template as<std::byte>());
        return LW_TRY(start(stream, {.collective = detail::Collective::broadcast,
                                     .in = bytes,
                                     .out = bytes,
                                     .element_bytes = sizeof(T),
                                     .root = root}))();
    }

private:
    Result<Finish> start(const Stream& stream, const detail::Exchange& exchange) const;

    Device device_;
    std::shared_ptr<detail::Link> link_;
    std::uint32_t rank_ = 0;
    std::uint32_t size_ = 1;
    Transport transport_ = Transport::none;
};

}  // namespace lanewise::dist
