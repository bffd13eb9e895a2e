#include "llm/generation/channel.hpp"

#include "runtime/host/event_loop.hpp"

namespace lanewise::llm::detail {

void Channel::announce() {
    changed_.notify_all();
    host::note_change();
}

void Channel::send(Piece piece) {
    const std::scoped_lock lock(mutex_);
    if (!outcome_) pieces_.push_back(std::move(piece));
    announce();
}

void Channel::close(Result<Ending> outcome) {
    const std::scoped_lock lock(mutex_);
    if (!outcome_) outcome_ = std::move(outcome);
    announce();
}

void Channel::note_reuse(std::uint32_t tokens) {
    const std::scoped_lock lock(mutex_);
    if (!outcome_) usage_.reused_tokens = tokens;
}

bool Channel::is_closed() const {
    const std::scoped_lock lock(mutex_);
    return outcome_.has_value();
}

Result<void> Channel::wait() const {
    if constexpr (host::is_browser) return host::page::block_until([&] { return has_next(); });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_next(); });
    return {};
}

Result<std::optional<Piece>> Channel::next() {
    LW_TRY(wait());
    const std::scoped_lock lock(mutex_);
    if (pieces_.empty()) {
        if (outcome_ && !*outcome_) return std::unexpected(outcome_->error());
        return std::nullopt;
    }
    Piece piece = std::move(pieces_.front());
    pieces_.pop_front();
    if (piece.token) ++usage_.new_tokens;
    return piece;
}

bool Channel::is_ready(std::chrono::milliseconds patience) const {
    std::unique_lock lock(mutex_);
    return host::is_browser ? has_next() : changed_.wait_for(lock, patience, [&] { return has_next(); });
}

void Channel::cancel() {
    const std::scoped_lock lock(mutex_);
    if (!outcome_ || !pieces_.empty()) outcome_ = Ending::cancelled;
    pieces_.clear();
    announce();
}

std::optional<Ending> Channel::ending() const {
    const std::scoped_lock lock(mutex_);
    if (!pieces_.empty() || !outcome_ || !*outcome_) return std::nullopt;
    return **outcome_;
}

Usage Channel::usage() const {
    const std::scoped_lock lock(mutex_);
    return usage_;
}

}  // namespace lanewise::llm::detail
