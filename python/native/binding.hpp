#pragma once
// What every part of the module shares: errors as exceptions, and calls that leave Python free meanwhile.

#include <lanewise/result.hpp>

#include "message/message.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <future>
#include <thread>
#include <utility>

namespace lanewise::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Becomes the class of `lanewise.errors` that is named, or else the one for the error's kind.
struct Failure {
    Error error;
    const char* name = nullptr;
};

[[noreturn]] inline void refuse(const char* name, std::string message) {
    throw Failure{Error(ErrorKind::invalid_argument, std::move(message)), name};
}

template <class T>
T must(Result<T> result) {
    if (!result) throw Failure{std::move(result).error()};
    if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// `work` gives a Result, and touches no Python object.
auto without_gil(const auto& work) {
    return must([&] {
        const nb::gil_scoped_release released;
        return work();
    }());
}

inline constexpr std::chrono::milliseconds signal_interval{20};

inline void check_signals() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Waits for `is_ready(signal_interval)`, and raises KeyboardInterrupt on Ctrl-C.
void wait_until(const auto& is_ready) {
    while (!without_gil([&] { return Result<bool>(is_ready(signal_interval)); })) check_signals();
}

/// For work that cannot be stopped. After Ctrl-C it runs on in the background, so it owns all that it uses.
template <class Work>
auto interruptibly(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    std::thread(std::move(task)).detach();
    wait_until([&](auto patience) { return result.wait_for(patience) == std::future_status::ready; });
    return must(result.get());
}

void bind_devices(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_interchange(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_network_operations(nb::module_& module);
void bind_launches(nb::module_& module);
void bind_raw_kernels(nb::module_& module);
void bind_language_models(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_scenes(nb::module_& module);

}  // namespace lanewise::python
