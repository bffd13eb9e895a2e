#pragma once
// Work that is described first and run later. lazy.hpp has the operations to start from.

#include <lanewise/detail/steps.hpp>
#include <lanewise/detail/typed_steps.hpp>
#include <lanewise/recording.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanewise {

/// Gives a `T` or an error, and does nothing until it is waited for, awaited or recorded. A shared handle that any
/// thread may use: however many operations use it, it runs once and keeps its outcome.
template <class T = void>
class [[nodiscard]] Operation {
public:
    using value_type = T;

    /// Empty: to run it is an error.
    Operation() = default;

    /// Goes on with `next`, unless this fails. That is one of:
    /// - an operation, of which whatever has not yet run then comes after this one's work;
    /// - a function that returns an operation, called as soon as the value exists, while the device may still work;
    /// - any other function, called on the host once this one's work has ended with no fault.
    /// A function takes the value, each value of a `when_all`, or nothing. It may return a Result.
    template <class Next>
    auto then(Next next) && {
        if constexpr (detail::is_operation<Next>) {
            return detail::function_step([next = std::move(next)](detail::Turn&) mutable { return std::move(next); },
                                         std::move(*this));
        } else {
            return detail::function_step(
                [next = std::move(next)](detail::Turn& turn) mutable { return detail::call_on_input<T>(next, turn); },
                std::move(*this));
        }
    }
    template <class Next>
    auto then(Next next) const& {
        return Operation(*this).then(std::move(next));
    }

    /// Runs what has not yet run, and blocks until all of it has ended. The last handle's value is moved, not copied.
    [[nodiscard]] Result<T> wait() && {
        const detail::Node root = detail::root_over(detail::Timing::ended, std::move(*this));
        return detail::unbox<T>(detail::run(root));
    }
    [[nodiscard]] Result<T> wait() const& { return Operation(*this).wait(); }

    /// `co_await` gives what `wait` would.
    detail::AwaitableOperation<T> operator co_await() && {
        return detail::AwaitableOperation<T>(detail::root_over(detail::Timing::ended, std::move(*this)));
    }
    detail::AwaitableOperation<T> operator co_await() const& { return Operation(*this).operator co_await(); }

    /// Records the device work that has not yet run, in place of running it. Gives a Recording for `stream`, or,
    /// unless `T` is `void`, a pair of that and the value. Nothing on the host may depend on the recorded work.
    [[nodiscard]] auto record(const Stream& stream) const {
        const detail::Node root = detail::root_over(detail::Timing::queued, *this);
        detail::Box* value = nullptr;
        Result<Recording> recording = detail::record(root, stream, value);
        if constexpr (std::is_void_v<T>) {
            return recording;
        } else {
            using Both = Result<std::pair<Recording, T>>;
            if (!recording) return Both(std::unexpect, recording.error());
            return Both(std::in_place, std::move(*recording), *detail::unbox<T>(value));
        }
    }

private:
    friend detail::Nodes;
    explicit Operation(detail::Node node) : node_(std::move(node)) {}

    detail::Node node_;
};

/// Runs them all, side by side where they are independent, and fails if any does.
/// Its value is a tuple of those values that are not `void`, or `void` if there are none.
template <class... T>
auto when_all(Operation<T>... operations) {
    return detail::step(
        detail::Timing::queued,
        [](detail::Turn& turn) { return detail::take_all<T...>(turn, std::index_sequence_for<T...>()); },
        std::move(operations)...);
}

/// Its value is a vector of theirs, or `void`.
template <class T>
auto when_all(std::vector<Operation<T>> operations) {
    std::vector<detail::Node> nodes;
    nodes.reserve(operations.size());
    for (Operation<T>& operation : operations) nodes.push_back(detail::Nodes::of(std::move(operation)));
    if constexpr (std::is_void_v<T>) {
        return detail::step_over(detail::Timing::queued, [](detail::Turn&) {}, nodes);
    } else {
        const auto gather = [count = nodes.size()](detail::Turn& turn) -> Result<std::vector<T>> {
            std::vector<T> values;
            values.reserve(count);
            for (std::size_t position = 0; position < count; ++position) {
                if (!turn.can_take<T>(position)) return detail::Turn::cannot_take();
                values.push_back(turn.take<T>(position));
            }
            return values;
        };
        return detail::step_over(detail::Timing::queued, gather, nodes);
    }
}

}  // namespace lanewise
