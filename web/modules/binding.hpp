#pragma once
// A Result reaches JavaScript as a promise, which an error rejects.

#include <lanewise/lanewise.hpp>

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <utility>

namespace lanewise::web {

using emscripten::val;
using Answer = Task<Result<val>>;

/// The task runs up to its first suspension before this returns.
inline val promise_of(Answer task) {
    const val promised = val::global("Promise").call<val>("withResolvers");
    spawn([](Answer answer, val settlers) -> Task<void> {
        if (const Result<val> outcome = co_await answer) {
            settlers.call<void>("resolve", *outcome);
        } else {
            settlers.call<void>("reject", val::global("Error").new_(outcome.error().message()));
        }
    }(std::move(task), promised));
    return promised["promise"];
}

/// Binds a coroutine, whose parameters are values.
template <auto Function, class... Arguments>
void expose(const char* name, Answer (* /*deduced*/)(Arguments...)) {
    emscripten::function(name, +[](Arguments... arguments) { return promise_of(Function(std::move(arguments)...)); });
}
template <auto Function>
void expose(const char* name) {
    expose<Function>(name, Function);
}

/// The GPU's name, or why there is none.
inline Answer describe_device() {
    const Device device = LW_CO_TRY(Device::open());
    co_return val(device.info().model + (device.info().is_software ? " (software, on the CPU)" : ""));
}

}  // namespace lanewise::web
