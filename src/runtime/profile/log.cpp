#include "runtime/profile/log.hpp"

#include "message/message.hpp"

#include <charconv>
#include <utility>

namespace lanewise::profile {
namespace {

constexpr std::string_view format_and_version = "lanewise-profile 1 ";

/// Removes a word and the space after it.
bool take_field(std::string_view& fields, std::string_view& word) {
    const std::size_t space = fields.find(' ');
    if (space == std::string_view::npos) return false;
    word = fields.substr(0, space);
    fields.remove_prefix(space + 1);
    return true;
}

template <std::integral Number>
bool take_field(std::string_view& fields, Number& number) {
    std::string_view word;
    if (!take_field(fields, word)) return false;
    const auto [end, error] = std::from_chars(std::to_address(word.begin()), std::to_address(word.end()), number);
    return error == std::errc() && end == std::to_address(word.end());
}

std::optional<Record> parse_record(std::string_view fields) {
    Record record;
    std::string_view kind;
    const auto take_all = [&](auto&... values) { return (take_field(fields, values) && ...); };
    if (!take_all(kind, record.process, record.stream, record.start, record.end, record.amount, record.device)) {
        return std::nullopt;
    }
    if (kind.size() != 1 || record.start < 0 || record.end < record.start) return std::nullopt;
    record.kind = static_cast<Kind>(kind.front());
    record.name = fields;
    return record;
}

}  // namespace

std::string heading_for(const Settings& settings) {
    return text("{}{} {:d} ", format_and_version, settings.limit, settings.whole_replays) + '\0';
}

std::optional<Settings> read_heading(std::string_view log) {
    if (!log.starts_with(format_and_version)) return std::nullopt;
    log.remove_prefix(format_and_version.size());
    std::uint64_t limit = 0;
    int whole_replays = 0;
    if (!take_field(log, limit) || !take_field(log, whole_replays)) return std::nullopt;
    return Settings{limit, whole_replays != 0};
}

void append_record(std::string& log, const Record& record) {
    log += text("{} {} {} {} {} {} {} {}", std::to_underlying(record.kind), record.process, record.stream, record.start,
                record.end, record.amount, record.device, record.name.substr(0, record.name.find('\0')));
    log += '\0';
}

std::optional<Record> take_record(std::string_view& log) {
    for (std::size_t end = log.find('\0'); end != std::string_view::npos; end = log.find('\0')) {
        const std::optional<Record> record = parse_record(log.substr(0, end));
        log.remove_prefix(end + 1);
        if (record) return record;
    }
    return std::nullopt;
}

}  // namespace lanewise::profile
