// The thread pool, and the limits that size it.

#include "runtime/cpu/cpu.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/host/limits.hpp"
#include "runtime/host/thread_pool.hpp"
#include "runtime/scoped_variable.hpp"
#include "support/temporary_folder.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <random>
#include <thread>

namespace lanewise::test {
namespace {

constexpr std::uint32_t pool_threads = 4;
constexpr float brief = 1e-3F;
constexpr float slow = 1e6F;

host::ThreadPool& pool() {
    static host::ThreadPool& own = *new host::ThreadPool(pool_threads);
    return own;
}

TEST_CASE("the pool runs each step exactly once, for more callers than it has slots") {
    std::atomic<int> wrong_loops = 0;
    std::vector<std::jthread> callers;
    callers.reserve(12);
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        callers.emplace_back([&, seed] {
            std::mt19937 random(seed);
            for (int loop = 0; loop < 300; ++loop) {
                std::vector<int> visits(1 + random() % (2U << random() % 14));
                host::Pace pace{random() % 2 == 0 ? brief : slow};
                pool().run(visits.size(), loop % 2 == 0 ? 1 : 64, pace, [&](std::uint32_t first, std::uint32_t last) {
                    for (std::uint32_t step = first; step < last; ++step) ++visits[step];
                });
                if (!std::ranges::all_of(visits, [](int count) { return count == 1; })) ++wrong_loops;
            }
        });
    }
    callers.clear();
    CHECK(wrong_loops == 0);
}

TEST_CASE("the pool covers the largest count") {
    std::atomic<std::uint64_t> steps = 0;
    host::Pace pace{GENERATE(brief, slow)};
    pool().run(0xFFFF'FFFF, 64, pace, [&](std::uint32_t first, std::uint32_t last) { steps += last - first; });
    CHECK(steps == 0xFFFF'FFFF);
}

TEST_CASE("a few heavy steps spread, even where they were expected to be brief and the workers sleep") {
    host::Pace pace{GENERATE(brief, slow)};
    const std::uint32_t count = GENERATE(2U, pool_threads);
    pool();
    std::this_thread::sleep_for(std::chrono::milliseconds(GENERATE(0, 150)));
    // No step ends until all have begun. The limit only turns a hang into a failure.
    std::atomic<std::uint32_t> begun = 0;
    std::atomic<std::uint32_t> met = 0;
    pool().run(count, 64, pace, [&](std::uint32_t, std::uint32_t) {
        ++begun;
        if (host::spin_until([&] { return begun == count; }, std::chrono::seconds(30))) ++met;
    });
    CHECK(met == count);
}

TEST_CASE("the tightest cgroup limit counts, in either version") {
    const TemporaryFolder root;
    SECTION("version 2") {
        root.write("proc/self/cgroup", "0::/outer/inner\n");
        root.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
        root.write("sys/fs/cgroup/outer/inner/cpu.max", "250000 100000\n");
        root.write("sys/fs/cgroup/outer/memory.max", "4096\n");
        root.write("sys/fs/cgroup/outer/cpu.max", "max 100000\n");
        root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
    }
    SECTION("version 1, in a container that sees only its own group") {
        root.write("proc/self/cgroup", "9:name=systemd:/\n4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n");
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    }
    const host::CgroupLimits limits = host::cgroup_limits(root.path());
    CHECK(limits.memory_bytes == 4096);
    CHECK(limits.cores == 3);
}

TEST_CASE("cgroup files that are absent, unlimited or garbled set no limit") {
    const TemporaryFolder root;
    CHECK(!host::cgroup_limits(root.path()).cores);
    root.write("proc/self/cgroup", "nonsense\n\n1:cpu:/\n0::/\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    root.write("sys/fs/cgroup/cpu.max", "5 0\n");
    root.write("sys/fs/cgroup/memory.max", "");
    CHECK(!host::cgroup_limits(root.path()).cores);
    CHECK(!host::cgroup_limits(root.path()).memory_bytes);
}

TEST_CASE("LANEWISE_THREADS sets the threads, and a bad value is an error") {
    const ScopedVariable good("LANEWISE_THREADS", "37");
    CHECK(cpu::list_devices().at(0).compute_units == 37);
    const ScopedVariable bad("LANEWISE_THREADS", GENERATE("0", "-1", "4x", "many", "1025", "99999999999999999999"));
    expect_error(cpu::open_backend(), ErrorKind::invalid_argument, {"LANEWISE_THREADS", "1 to 1024"});
}

TEST_CASE("LANEWISE_CPU_LEVEL lowers the level and never raises it") {
    const auto level_with = [](const char* setting) {
        const ScopedVariable variable("LANEWISE_CPU_LEVEL", setting);
        return cpu::usable_level();
    };
    const detail::CpuLevel own = must(level_with(""));
    CHECK(must(level_with("baseline")) == detail::CpuLevel::baseline);
    CHECK(must(level_with("avx2")) == std::min(own, detail::CpuLevel::avx2));
    CHECK(must(level_with("avx512")) == own);
    expect_error(level_with("sse"), ErrorKind::invalid_argument, {"LANEWISE_CPU_LEVEL", "avx2"});
}

}  // namespace
}  // namespace lanewise::test
