// A profile of the CUDA back end, against the mock driver, to which any two events are 250 ms apart.

#include <lanewise/cuda.hpp>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/ptx_module.hpp"
#include "runtime/mock_driver.hpp"
#include "runtime/profile/log.hpp"
#include "support/outcome.hpp"
#include "support/temporary_folder.hpp"

#include <cstdlib>

namespace lanewise::test {
namespace {

using namespace cuda;
using Names = std::vector<std::string>;

bool asked_for_lines = false;

/// A process opens its log once.
const std::filesystem::path& log_file() {
    static const TemporaryFolder folder;
    static const std::filesystem::path file = folder.write("log", profile::heading_for({}));
    return file;
}

MockCard& new_profiled_card() {
    ::setenv(profile::log_variable, log_file().c_str(), 1);
    MockCard& card = new_card();
    Api api = mock_api();
    api.cuFuncGetAttribute = [](int* out, FunctionAttribute, FunctionHandle) {
        *out = 1024;
        return Status::success;
    };
    api.cuModuleLoadDataEx = [](ModuleHandle* out, const void* code, unsigned count, JitOption* options,
                                void** values) {
        // CU_JIT_GENERATE_LINE_INFO.
        for (unsigned i = 0; i < count; ++i) asked_for_lines |= options[i] == JitOption{13} && values[i] != nullptr;
        return mock_api().cuModuleLoadDataEx(out, code, count, options, values);
    };
    api.cuLaunchKernel = [](FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                            StreamHandle stream, void** parameters, void**) {
        return mock_api().cuMemsetD8Async(*static_cast<Address*>(parameters[0]), 7, 1, stream);
    };
    replace_driver(api);
    return card;
}

struct Profiled {
    [[nodiscard]] Names logged() const {
        const std::string contents = read_file(log_file());
        Names names;
        for (std::string_view rest = contents; const auto record = profile::take_record(rest);) {
            if (record->device != device.info().name) continue;
            CHECK(record->end - record->start == 250'000'000);
            names.emplace_back(record->name);
        }
        return names;
    }

    MockCard& card = new_profiled_card();
    Device device = card.open();
    Stream stream = device.stream();
    Buffer<std::uint8_t> bytes = must(device.alloc<std::uint8_t>(1));
    Function seven =
        must(must(Module::load(device, ptx_module(".entry seven(.param .u64 out) { ret; }"))).function("seven"));
};

TEST_CASE_METHOD(Profiled, "the driver is asked to keep line information") { CHECK(asked_for_lines); }

TEST_CASE_METHOD(Profiled, "a PTX kernel runs between two events, in a replay too, and is logged by name") {
    const Recording recording = must(stream.record([&] { return seven.launch(stream, {}, bytes); }));
    const int objects = card.live_objects;
    card.trace.clear();
    must(seven.launch(stream, {}, bytes));
    must(recording.replay());
    CHECK(card.trace == Names{"event", "fill", "event", "event", "fill", "event"});
    CHECK(must(bytes.read()).front() == 7);
    CHECK(logged() == Names{"seven", "seven", "device to host"});
    CHECK(card.live_objects == objects);
    CHECK(card.misuses.empty());
}

TEST_CASE_METHOD(Profiled, "a stream that is never waited for does not gather events without end") {
    for (int launch = 0; launch < 5000; ++launch) must(seven.launch(stream, {}, bytes));
    CHECK(card.live_objects < 2100);
    must(stream.wait());
    CHECK(logged().size() == 5000);
}

TEST_CASE_METHOD(Profiled, "a lost device is reported as without a profile, and its earlier work is kept") {
    must(seven.launch(stream, {}, bytes));
    must(stream.wait());
    must(seven.launch(stream, {}, bytes));
    card.sticky = Status::illegal_address;
    CHECK(error_of(stream.wait()).kind() == ErrorKind::device_lost);
    CHECK(logged() == Names{"seven"});
}

}  // namespace
}  // namespace lanewise::test
