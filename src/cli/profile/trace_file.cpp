#include "cli/profile/trace_file.hpp"

#include "formats/atomic_file.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

namespace lanewise::cli {
namespace {

using formats::json_string;
using profile::Kind;
using profile::Record;

constexpr std::size_t bytes_per_write = 1 << 20;

std::string microseconds(std::int64_t nanoseconds) { return text("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000); }

std::string naming_event(std::string_view what, std::uint32_t process, std::uint32_t track, std::string_view name) {
    return text(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what, process, track,
                json_string(name));
}

std::string track_name(const Record& operation) {
    if (operation.stream == profile::upload_stream) return text("{} uploads", operation.device);
    return text("{} stream {}", operation.device, operation.stream);
}

std::string complete_event(const Record& operation, std::uint32_t track) {
    const bool is_copy = operation.kind == Kind::copy;
    return text(R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{}{}}})",
                is_copy                          ? "copy"
                : operation.kind == Kind::replay ? "replay"
                                                 : "kernel",
                json_string(operation.name), operation.process, track, microseconds(operation.start),
                microseconds(operation.end - operation.start),
                is_copy ? text(R"(,"args":{{"bytes":{}}})", operation.amount) : "");
}

}  // namespace

Result<void> write_trace(const Timeline& timeline, const std::filesystem::path& destination) {
    formats::AtomicFile file = LW_TRY(formats::AtomicFile::create(destination));
    std::string json = R"({"displayTimeUnit":"ns","otherData":{"version":"lanewise profile 1"},"traceEvents":[)";
    const char* separator = "\n";
    const auto add = [&](const std::string& event) { json.append(std::exchange(separator, ",\n")).append(event); };

    for (const auto& [process, program] : timeline.programs) add(naming_event("process_name", process, 0, program));
    std::uint32_t track = 0;
    const Record* previous = nullptr;
    for (const Record& operation : timeline.operations) {
        if (previous == nullptr || !on_same_stream(*previous, operation)) {
            add(naming_event("thread_name", operation.process, ++track, track_name(operation)));
        }
        add(complete_event(operation, track));
        previous = &operation;
        if (json.size() < bytes_per_write) continue;
        LW_TRY(file.write(std::as_bytes(std::span(json))));
        json.clear();
    }
    json += "\n]}\n";
    LW_TRY(file.write(std::as_bytes(std::span(json))));
    return file.commit();
}

}  // namespace lanewise::cli
