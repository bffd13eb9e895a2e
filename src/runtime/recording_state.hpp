#pragma once

#include "runtime/backend.hpp"
#include "runtime/counted.hpp"
#include "runtime/host/system.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

namespace lanewise::detail {

struct RecordedBuffer {
    Shared<Allocation> allocation;
    bool written = false;
};
using RecordedBuffers = std::unordered_map<const Allocation*, RecordedBuffer>;

struct RecordedCommands {
    std::vector<Command> list;
    // What the calls in `list` point at.
    std::vector<ArgumentCopy> arguments;
    std::vector<std::vector<ViewBinding>> views;
    std::vector<std::shared_ptr<const Program>> programs;
};

/// A replay stores one number here and visits no buffer: a buffer asks its recordings when it needs to know.
class RecordingState : public Counted {
public:
    /// `sequence` is null where nothing was recorded.
    RecordingState(StreamState& stream, std::shared_ptr<Sequence> sequence, RecordedBuffers buffers,
                   RecordedCommands commands);
    ~RecordingState();

    Result<void> replay();

    [[nodiscard]] StreamState& stream() const { return *stream_; }
    /// Its number on the stream; 0 before the first.
    [[nodiscard]] std::uint64_t last_replay() const { return last_replay_.load(); }

private:
    Result<void> issue(Queue& queue) const;

    Shared<StreamState> stream_;
    RecordedBuffers buffers_;
    RecordedCommands commands_;  ///< For a profile, which issues them one by one to time each.
    std::shared_ptr<Sequence> sequence_;
    bool prints_ = false;
    std::atomic<std::uint64_t> last_replay_ = 0;
};

/// While it lives, it takes the launches and copies that its thread gives the stream.
class Recorder {
public:
    explicit Recorder(StreamState& stream);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    [[nodiscard]] bool is_on_this_thread() const { return thread_ == host::this_thread(); }

    void add_launch(KernelCall call);
    /// For a program that, unlike a C++ kernel's, might not outlive the recorder.
    void hold(std::shared_ptr<const Program> program) { commands_.programs.push_back(std::move(program)); }
    void add_copy(Region to, Region from);
    [[nodiscard]] std::span<const Command> commands() const { return commands_.list; }
    Result<Shared<RecordingState>> finish();

private:
    void keep(Allocation* allocation, bool writes);

    Shared<StreamState> stream_;
    std::uintptr_t thread_ = host::this_thread();
    RecordedCommands commands_;
    RecordedBuffers buffers_;
};

}  // namespace lanewise::detail
