// How launches with dynamic shared memory, a grid barrier or a print log reach the CUDA driver, against a mock of it.

#include <lanewise/lanewise.hpp>

#include "runtime/device_state.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/internals.hpp"
#include "runtime/mock_driver.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

using Trace = std::vector<std::string>;

/// Like a real kernel's, its description must last as long as the process.
struct MockKernel {
    MockKernel(detail::Supply supply, std::uint32_t flags, std::uint32_t own_bytes)
        : argument{.supply = supply},
          hidden{&argument, &site, 1, supply == detail::Supply::log ? 1U : 0U, sizeof(MockArguments)},
          image{.code = "ptx",
                .kind = detail::ImageKind::ptx,
                .level = 90,
                .flags = flags,
                .memory_bytes = own_bytes,
                .threads_per_group = 256,
                .ptx_version = 78,
                .hidden = &hidden} {}

    detail::HiddenArgument argument;
    detail::PrintSite site{"hello", "", detail::PrintStyle::line};
    detail::HiddenArguments hidden;
    detail::KernelImage image;
    detail::KernelInfo info{detail::abi_version, 1, &image, "relax", "add"};
};

const MockKernel sized(detail::Supply::shared_bytes, detail::image_has_dynamic_shared, 1024);
const MockKernel cooperative(detail::Supply::grid,
                             detail::image_is_cooperative | detail::image_has_dynamic_shared |
                                 detail::image_overlaps_previous,
                             0);
const MockKernel printing(detail::Supply::log, 0, 0);

struct OnMockCard {
    OnMockCard() = default;
    OnMockCard(const OnMockCard&) = delete;
    OnMockCard& operator=(const OnMockCard&) = delete;
    // NOLINTNEXTLINE(readability-container-size-empty): a failed comparison prints the misuses.
    ~OnMockCard() { CHECK(card.misuses == Trace{}); }

    [[nodiscard]] Result<void> launch(const MockKernel& kernel, std::uint64_t groups, std::size_t bytes = 0) const {
        MockArguments arguments{.value = 1};
        const detail::ViewBinding view{region_of(words), words.size(), detail::Access::write,
                                       offsetof(MockArguments, words), 1};
        return submit(
            *must(detail::Internals::of(stream)),
            {&kernel.info, groups, 256, reinterpret_cast<std::byte*>(&arguments), sizeof arguments, &view, 1, bytes});
    }

    MockCard& card = new_card();
    Device device = card.open();
    Stream stream = must(device.create_stream());
    Buffer<std::uint32_t> words = must(device.alloc<std::uint32_t>(1));
};

TEST_CASE_METHOD(OnMockCard, "dynamic shared memory is added to the image's own, up to what the card allows") {
    constexpr unsigned limit = 227 << 10;
    must(launch(sized, 1));
    must(launch(sized, 1, 100'000));
    must(must(stream.record([&] { return launch(sized, 1, limit - 1024); })).replay());
    CHECK(card.shared_bytes == std::vector<unsigned>{1024, 101'024, limit});
    expect_error(launch(sized, 1, limit - 1023), ErrorKind::invalid_argument, {"relax", "231424", "1024"});
    CHECK(must(words.read()).front() == 3);
}

TEST_CASE_METHOD(OnMockCard, "a kernel with a grid barrier is launched cooperatively, and never starts early") {
    must(launch(cooperative, 1));
    card.trace.clear();
    must(launch(cooperative, 2));
    const Recording twice =
        must(stream.record([&] { return launch(cooperative, 3).and_then([&] { return launch(cooperative, 4); }); }));
    CHECK(card.trace == Trace{"launch 2x256 cooperative", "captured launch 3x256 cooperative",
                              "captured launch 4x256 cooperative", "upload"});
    must(twice.replay());
    CHECK(must(words.read()).front() == 4);
}

TEST_CASE_METHOD(OnMockCard, "the groups that fit are the occupancy times the multiprocessors") {
    const auto most = [&](std::size_t bytes) {
        return must(resident_groups(detail::Internals::of(device), cooperative.info, 256, bytes));
    };
    CHECK(most(0) == 8 * 132);
    CHECK(most(100 << 10) == 2 * 132);
    must(launch(cooperative, 264, 100 << 10));
    expect_error(launch(cooperative, 265, 100 << 10), ErrorKind::invalid_argument, {"265 groups", "holds 264"});
    must(stream.wait());
}

TEST_CASE_METHOD(OnMockCard, "the log is fetched only after a launch that prints, and is freed with its stream") {
    const std::size_t blocks = card.device_blocks.size();
    const auto trace_of_wait = [&] {
        card.trace.clear();
        must(stream.wait());
        return card.trace;
    };
    must(launch(printing, 1));
    CHECK(std::ranges::contains(trace_of_wait(), "copy"));
    must(launch(sized, 1));
    CHECK(trace_of_wait().empty());

    must(must(stream.record([&] { return launch(printing, 1); })).replay());
    words = {};
    stream = {};
    must(device.stream().wait());
    // The buffer waits for its stream's work, which the mock runs only on demand.
    must(device.trim());
    CHECK(card.device_blocks.size() == blocks - 1);
}

}  // namespace
}  // namespace lanewise::test
