#pragma once
// Continuous batching: decides which tokens of which texts make up each pass.
// Invariant: the oldest text always advances. When the cache is full the youngest gives its pages up, and is computed
// again later, from whatever of them is left.

#include "llm/engine/engine.hpp"
#include "llm/generation/job.hpp"
#include "llm/generation/page_pool.hpp"

#include <atomic>
#include <deque>

namespace lanewise::llm {

/// Any thread may read these.
struct Activity {
    using Count = std::atomic<std::uint64_t>;

    Count running = 0, waiting = 0, held_pages = 0;  ///< Now.
    Count passes = 0, preemptions = 0;
};

class Scheduler {
public:
    explicit Scheduler(Engine engine);

    [[nodiscard]] const Capacity& capacity() const { return engine_.capacity(); }
    [[nodiscard]] const Activity& activity() const { return activity_; }
    [[nodiscard]] bool is_idle() const { return running_.empty() && waiting_.empty(); }

    void add(std::unique_ptr<Job> job);
    /// Runs one pass; or for a lone text, several, until `is_wanted_elsewhere`. An error ends every running text.
    Task<void> step(const std::atomic<bool>& is_wanted_elsewhere);

private:
    struct Text {
        std::unique_ptr<Job> job;
        bool has_begun = false;
        std::uint32_t slot = 0;
        PageList pages;
        std::uint32_t computed = 0;  ///< The positions in the cache, or in the pass that is being put together.

        [[nodiscard]] std::uint32_t lacking() const {
            return static_cast<std::uint32_t>(job->tokens().size()) - computed;
        }
    };

    /// The engine wants the steps that have outputs first.
    struct Batch {
        std::vector<Step> outputs, others;
        std::vector<Job*> jobs;  ///< One an output.

        [[nodiscard]] std::size_t size() const { return outputs.size() + others.size(); }
    };

    void drop_ended();
    void vacate(Text& text);
    void make_room();
    bool admit_next();
    Result<void> schedule(Text& text, Batch& batch);
    Task<Result<void>> run_batch();
    Task<Result<void>> run_alone(Text& text, const std::atomic<bool>& is_wanted_elsewhere);
    void update_gauges();

    Engine engine_;
    PagePool pool_;
    std::vector<std::uint32_t> free_slots_;
    std::deque<Text> running_, waiting_;  ///< The oldest first.
    Activity activity_;
};

}  // namespace lanewise::llm
