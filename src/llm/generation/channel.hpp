#pragma once
// Carries one text's pieces from the thread that computes them to the one that reads them.

#include <lanewise/llm/options.hpp>
#include <lanewise/result.hpp>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace lanewise::llm::detail {

class Channel {
public:
    explicit Channel(std::uint32_t prompt_tokens) : usage_{prompt_tokens} {}

    /// Each of these does nothing once the channel is closed.
    void send(Piece piece);
    void close(Result<Ending> outcome);
    void note_reuse(std::uint32_t tokens);
    [[nodiscard]] bool is_closed() const;

    /// Until `next` would return at once.
    Result<void> wait() const;

    /// These are Generation's.
    Result<std::optional<Piece>> next();
    [[nodiscard]] bool is_ready(std::chrono::milliseconds patience) const;
    void cancel();
    [[nodiscard]] std::optional<Ending> ending() const;
    [[nodiscard]] Usage usage() const;

private:
    // These need the lock.
    [[nodiscard]] bool has_next() const { return outcome_ || !pieces_.empty(); }
    void announce();

    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    std::deque<Piece> pieces_;
    std::optional<Result<Ending>> outcome_;
    Usage usage_;  ///< Counts the tokens that have been read.
};

}  // namespace lanewise::llm::detail
