#include "runtime/webgpu/wgsl_source.hpp"

#include "message/message.hpp"
#include "runtime/host/system.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::webgpu {
namespace {

/// The length of the character that `rest` starts with, or 0 if it is not well formed.
std::size_t character_bytes(std::string_view rest) {
    const auto lead = static_cast<unsigned char>(rest.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return 1;
    if (length == 1 || length > 4 || length > rest.size()) return 0;
    char32_t code = lead & 0x7FU >> length;
    for (const char next : rest.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return 0;
        code = code << 6 | (next & 0x3FU);
    }
    constexpr char32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x1'0000};
    return code >= least_of_length[length] && code <= 0x10'FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

/// Where `source` stops being UTF-8, which wgpu-native takes on trust.
std::optional<SourceLocation> find_bad_character(std::string_view source) {
    for (SourceLocation place{.line = 1, .column = 1}; !source.empty(); ++place.column) {
        const std::size_t length = character_bytes(source);
        if (length == 0) return place;
        if (source.front() == '\n') place = {.line = place.line + 1};
        source.remove_prefix(length);
    }
    return std::nullopt;
}

/// Browsers need the directive and naga refuses it. Spaces keep every later column.
std::string without_subgroups_directive(std::string_view source) {
    constexpr std::string_view directive = "enable subgroups;";
    std::string code(source);
    for (std::size_t at = code.find(directive); at != std::string::npos; at = code.find(directive, at)) {
        code.replace(at, directive.size(), directive.size(), ' ');
    }
    return code;
}

Error source_error(const std::string& name, std::optional<SourceLocation> place, std::string_view cause) {
    if (!place) return {ErrorKind::invalid_argument, text("{}: {}", name, cause)};
    place->file = name;
    return {ErrorKind::invalid_argument, text("{}:{}:{}: {}", name, place->line, place->column, cause), place};
}

}  // namespace

Result<void> compile_wgsl(Context& context, const WgslSource& source,
                          const std::function<void(WGPUShaderModule)>& use) {
    if (const std::optional<SourceLocation> place = find_bad_character(source.code)) {
        return std::unexpected(source_error(source.name, place, "the source is not UTF-8"));
    }
    if (std::ranges::any_of(source.identifiers,
                            [](std::string_view entry) { return find_bad_character(entry).has_value(); })) {
        return std::unexpected(
            source_error(source.name, std::nullopt, "an entry point's or a constant's name is not UTF-8"));
    }
    const std::string code = host::is_browser ? std::string(source.code) : without_subgroups_directive(source.code);
    const auto explain = [name = source.name](const Error& error) {
        if (error.kind() != ErrorKind::invalid_argument) return error;
        return source_error(name, error.location(), error.message());
    };
    const Lock lock = context.lock();
    return context.checked_as(explain,
                              [&] { use(create_module(context.device(), code, context.keeping(explain)).get()); });
}

}  // namespace lanewise::webgpu
