#pragma once
// The untyped graph behind Operation. Each node has inputs and an action; the runtime does all the rest.

#include <lanewise/detail/owned_region.hpp>
#include <lanewise/detail/shared.hpp>
#include <lanewise/result.hpp>

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace lanewise {

class Device;
class Recording;
class Stream;

namespace detail {

class AwaitedRun;
class Frontier;
class OperationState;
class Placement;

template <>
void retain(AwaitedRun* object) noexcept;
template <>
void release(AwaitedRun* object) noexcept;
template <>
void retain(OperationState* object) noexcept;
template <>
void release(OperationState* object) noexcept;

using Node = Shared<OperationState>;

/// An object of the user's type that the runtime owns.
class Box {
public:
    Box() = default;
    Box(const Box&) = delete;
    Box& operator=(const Box&) = delete;
    virtual ~Box();
};

template <class T>
struct BoxOf final : Box {
    explicit BoxOf(T contents) : value(std::move(contents)) {}
    T value;
};

/// What an action may do. The device work that it queues follows that of its inputs.
class Turn {
public:
    Turn(OperationState& node, Placement& placement, Frontier& frontier)
        : node_(node), placement_(placement), frontier_(frontier) {}

    template <class T>
    [[nodiscard]] const T& input(std::size_t position) const {
        return static_cast<const BoxOf<T>&>(box(position)).value;
    }
    template <class T>
    [[nodiscard]] bool can_take(std::size_t position) const {
        return std::is_void_v<T> || std::is_copy_constructible_v<T> || is_only_user(position);
    }
    /// Moves the input if nothing else can see it, and else copies it. Needs: `can_take`.
    template <class T>
    [[nodiscard]] T take(std::size_t position) const {
        T& value = static_cast<BoxOf<T>&>(box(position)).value;
        if constexpr (std::is_copy_constructible_v<T>) {
            if (!is_only_user(position)) return value;
        }
        return std::move(value);
    }
    static std::unexpected<Error> cannot_take();

    /// The node then owns `value`.
    void give(Box* value);
    /// The node's value is that of `next`, whose work follows this node's.
    void continue_with(Node next);

    Result<OwnedRegion> alloc(const Device& device, std::size_t count, std::size_t element_bytes);
    Result<OwnedRegion> upload(const Device& device, std::span<const std::byte> bytes);
    Result<OwnedRegion> upload(const Device& device, Region pinned);
    /// Into new pinned memory.
    Result<OwnedRegion> download(Region from);
    Result<void> copy(Region to, Region from, std::size_t element_bytes);
    /// `launch(stream)` makes one launch. It may be called first only to learn which buffers that uses.
    template <class Launch>
    Result<void> launch(const Device& device, const Launch& launch) {
        const auto call = [](const void* erased, const Stream& stream) -> Result<void> {
            return (*static_cast<const Launch*>(erased))(stream);
        };
        return launch_erased(device, call, &launch);
    }

private:
    [[nodiscard]] Box& box(std::size_t position) const;
    [[nodiscard]] bool is_only_user(std::size_t position) const;
    Result<void> launch_erased(const Device& device, Result<void> (*call)(const void*, const Stream&),
                               const void* launch);

    OperationState& node_;
    Placement& placement_;
    Frontier& frontier_;
};

class Action : public Box {
public:
    virtual Result<void> act(Turn& turn) = 0;
};

/// When an action has its turn: once the device work before it has been queued, or has ended with no fault.
enum class Timing : std::uint8_t { queued, ended };

/// These own the pointer that they are given. `inputs` are moved from.
Node make_step(Timing timing, Action* action, std::span<Node> inputs);
Node make_value(Box* value);
Node make_failure(Error error);

/// Runs `root` and waits for all the work. The value, which is null for `void`, is still the node's.
Result<Box*> run(const Node& root);
Result<Recording> record(const Node& root, const Stream& stream, Box*& value);

/// Copies what Turn::download gave to `destination`.
Result<void> read_download(Region pinned, void* destination);

/// Runs `root` on a thread of the runtime, which then resumes the coroutine.
class [[nodiscard]] AwaitableRun {
public:
    explicit AwaitableRun(Node root);
    AwaitableRun(AwaitableRun&&) noexcept = default;
    AwaitableRun& operator=(AwaitableRun&&) = delete;
    /// If the run has not ended, this waits for the action in progress, and no other starts.
    ~AwaitableRun();

    [[nodiscard]] bool await_ready() const { return false; }
    [[nodiscard]] bool await_suspend(std::coroutine_handle<> coroutine) const;

protected:
    [[nodiscard]] Result<Box*> finish() const;

private:
    Shared<AwaitedRun> run_;
};

}  // namespace detail
}  // namespace lanewise
