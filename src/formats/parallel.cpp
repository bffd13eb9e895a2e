#include "formats/parallel.hpp"

#include "formats/out_of_memory.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace lanewise::formats {

Result<void> run_in_parallel(std::size_t count, std::string_view file,
                             const std::function<Result<void>(std::size_t)>& job) {
    constexpr std::size_t most_threads = 16;
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::size_t first_failed = count;
    Result<void> outcome;
    const auto work = [&] {
        for (std::size_t index = next++; index < count; index = next++) {
            Result<void> result = catch_out_of_memory(file, [&] { return job(index); });
            if (result) continue;
            next = count;
            const std::scoped_lock lock(mutex);
            if (index > first_failed) continue;
            first_failed = index;
            outcome = std::move(result);
        }
    };
    const std::size_t wanted = std::min({count, most_threads, std::size_t{std::thread::hardware_concurrency()}});
    std::vector<std::thread> threads;
    threads.reserve(wanted);
    while (threads.size() + 1 < wanted) {
        try {
            threads.emplace_back(work);
        } catch (const std::exception&) {
            break;  // Those that did start share the work.
        }
    }
    work();
    for (std::thread& thread : threads) thread.join();
    return outcome;
}

}  // namespace lanewise::formats
