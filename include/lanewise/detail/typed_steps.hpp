#pragma once
// Makes the nodes of steps.hpp from callables, and works out their types.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/steps.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace lanewise {

template <class T>
class Operation;

namespace detail {

struct Nodes {
    template <class T>
    static Node of(Operation<T> operation) {
        return std::move(operation.node_);
    }
    template <class T>
    static Operation<T> typed(Node node) {
        return Operation<T>(std::move(node));
    }
};

/// What an action's return value means: a value, an error, or the operation to go on with.
template <class Returned>
struct Outcome {
    using Value = Returned;
    static constexpr bool continues = false;
    static Result<void> deliver(Turn& turn, Returned value) {
        turn.give(new BoxOf<Returned>(std::move(value)));
        return {};
    }
};
template <>
struct Outcome<void> {
    using Value = void;
    static constexpr bool continues = false;
};
template <class T>
struct Outcome<Operation<T>> {
    using Value = T;
    static constexpr bool continues = true;
    static Result<void> deliver(Turn& turn, Operation<T> next) {
        turn.continue_with(Nodes::of(std::move(next)));
        return {};
    }
};
template <class T>
struct Outcome<Result<T>> : Outcome<T> {
    static Result<void> deliver([[maybe_unused]] Turn& turn, Result<T> result) {
        if constexpr (std::is_void_v<T>) {
            return result;
        } else {
            return Outcome<T>::deliver(turn, LW_TRY(std::move(result)));
        }
    }
};

template <class Body>
using OutcomeOf = Outcome<std::invoke_result_t<Body&, Turn&>>;

template <class Body>
class ActionOf final : public Action {
public:
    explicit ActionOf(Body body) : body_(std::move(body)) {}
    Result<void> act(Turn& turn) override {
        if constexpr (std::is_void_v<decltype(body_(turn))>) {
            body_(turn);
            return {};
        } else {
            return OutcomeOf<Body>::deliver(turn, body_(turn));
        }
    }

private:
    Body body_;
};

template <class Body>
auto step_over(Timing timing, Body body, std::span<Node> inputs) {
    using Value = OutcomeOf<Body>::Value;
    return Nodes::typed<Value>(make_step(timing, new ActionOf<Body>(std::move(body)), inputs));
}

/// An operation that calls `body(Turn&)`.
template <class Body, class... T>
auto step(Timing timing, Body body, Operation<T>... inputs) {
    Node nodes[] = {Nodes::of(std::move(inputs))..., Node()};
    return step_over(timing, std::move(body), {nodes, sizeof...(T)});
}

/// A step for the user's function, which waits for the device unless it only names more operations.
template <class Body, class... T>
auto function_step(Body body, Operation<T>... inputs) {
    return step(OutcomeOf<Body>::continues ? Timing::queued : Timing::ended, std::move(body), std::move(inputs)...);
}

template <class Function, class T>
inline constexpr bool takes_elements = false;
template <class Function, class... T>
inline constexpr bool takes_elements<Function, std::tuple<T...>> = std::is_invocable_v<Function&, const T&...>;

/// Calls `function` with the one input, with its elements if that is a tuple, or with nothing.
template <class T, class Function>
auto call_on_input(Function& function, [[maybe_unused]] const Turn& turn) {
    if constexpr (std::is_void_v<T>) {
        static_assert(std::is_invocable_v<Function&>, "this operation has no value, so the function takes nothing");
        return function();
    } else if constexpr (std::is_invocable_v<Function&, const T&>) {
        return function(turn.input<T>(0));
    } else if constexpr (takes_elements<Function, T>) {
        return std::apply(function, turn.input<T>(0));
    } else {
        static_assert(std::is_invocable_v<Function&>,
                      "the function takes the operation's value as a copy or a const reference, each value of a "
                      "when_all, or nothing");
        return function();
    }
}

/// A node of its own, from which a run's caller may move the value.
template <class T>
Node root_over(Timing timing, Operation<T> operation) {
    const auto take = []([[maybe_unused]] Turn& turn) -> Result<void> {
        if constexpr (!std::is_void_v<T>) {
            if (!turn.can_take<T>(0)) return Turn::cannot_take();
            turn.give(new BoxOf<T>(turn.take<T>(0)));
        }
        return {};
    };
    return Nodes::of(step(timing, take, std::move(operation)));
}

template <class T>
Result<T> unbox(Result<Box*> box) {
    [[maybe_unused]] Box* contents = LW_TRY(std::move(box));
    if constexpr (std::is_void_v<T>) {
        return {};
    } else {
        return std::move(static_cast<BoxOf<T>*>(contents)->value);
    }
}

template <class T>
class [[nodiscard]] AwaitableOperation : public AwaitableRun {
public:
    using AwaitableRun::AwaitableRun;
    Result<T> await_resume() const { return unbox<T>(finish()); }
};

/// The input as a tuple, which is empty for `void`.
template <class T>
auto take_as_tuple([[maybe_unused]] const Turn& turn, [[maybe_unused]] std::size_t position) {
    if constexpr (std::is_void_v<T>) {
        return std::tuple();
    } else {
        return std::tuple<T>(turn.take<T>(position));
    }
}

template <class... T, std::size_t... Positions>
auto take_all([[maybe_unused]] const Turn& turn, std::index_sequence<Positions...> /*positions*/) {
    if constexpr (!(std::is_void_v<T> && ...)) {
        using Values = decltype(std::tuple_cat(take_as_tuple<T>(turn, Positions)...));
        if (!(turn.can_take<T>(Positions) && ...)) return Result<Values>(Turn::cannot_take());
        return Result<Values>(std::tuple_cat(take_as_tuple<T>(turn, Positions)...));
    }
}

template <class T>
Operation<T> constant(T value) {
    return Nodes::typed<T>(make_value(new BoxOf<T>(std::move(value))));
}

template <class T>
inline constexpr bool is_operation = false;
template <class T>
inline constexpr bool is_operation<Operation<T>> = true;
template <class T>
inline constexpr bool is_result = false;
template <class T>
inline constexpr bool is_result<Result<T>> = true;

template <class T>
concept DeviceRange = std::is_base_of_v<BufferSlice<typename T::value_type>, T>;
template <class T>
concept PinnedRange = std::is_base_of_v<PinnedSlice<typename T::value_type>, T>;

/// An argument as an operation. A buffer becomes a slice that keeps it alive, and a Result its value or its error.
template <class Argument>
auto lift(Argument&& argument) {
    using T = std::remove_cvref_t<Argument>;
    if constexpr (is_operation<T>) {
        return T(std::forward<Argument>(argument));
    } else if constexpr (is_result<T>) {
        using Inner = decltype(lift(*std::forward<Argument>(argument)));
        if (argument) return lift(*std::forward<Argument>(argument));
        return Nodes::typed<typename Inner::value_type>(make_failure(argument.error()));
    } else if constexpr (DeviceRange<T>) {
        return constant<BufferSlice<typename T::value_type>>(argument);
    } else if constexpr (PinnedRange<T>) {
        return constant<PinnedSlice<typename T::value_type>>(argument);
    } else {
        return constant<T>(std::forward<Argument>(argument));
    }
}

/// The value type of an argument's operation.
template <class Argument>
using Lifted = decltype(lift(std::declval<Argument>()))::value_type;

}  // namespace detail
}  // namespace lanewise
