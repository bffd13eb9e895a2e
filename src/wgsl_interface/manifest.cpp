#include "wgsl_interface/manifest.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace lanewise::wgsl_interface {
namespace {

constexpr std::string_view line_start = "// lanewise: ";

constexpr std::array<std::string_view, accessor_count> accessor_names{
    "load",      "store",      "load4",       "store4",      "atomic_add",      "atomic_sub",  "atomic_and",
    "atomic_or", "atomic_xor", "atomic_umin", "atomic_umax", "atomic_exchange", "atomic_load", "compare_exchange"};

/// Removes what comes before the first `separator` from `rest`, and returns it.
std::string_view take_until(std::string_view& rest, char separator) {
    const std::string_view taken = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    return taken;
}

bool read_number(std::string_view digits, std::uint32_t& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc{} && end == digits.data() + digits.size();
}

bool read_view(std::string_view words, ViewUse& view) {
    if (!read_number(take_until(words, ' '), view.slot)) return false;
    while (!words.empty()) {
        const std::optional<Accessor> accessor = accessor_named(take_until(words, ' '));
        if (!accessor) return false;
        view.accessors.add(*accessor);
    }
    return true;
}

bool read_line(std::string_view words, Manifest& manifest) {
    const std::string_view key = take_until(words, ' ');
    if (key == "arguments") return read_number(words, manifest.argument_bytes);
    if (key == "view") return read_view(words, manifest.views.emplace_back());
    manifest.reports_faults |= key == "faults";
    manifest.uses_subgroups |= key == "subgroups";
    manifest.has_dynamic_shared |= key == "dynamic_shared";
    return key == "faults" || key == "subgroups" || key == "dynamic_shared";
}

}  // namespace

std::string_view name_of(Accessor accessor) { return accessor_names[static_cast<std::size_t>(accessor)]; }

std::optional<Accessor> accessor_named(std::string_view name) {
    const auto found = std::ranges::find(accessor_names, name);
    if (found == accessor_names.end()) return std::nullopt;
    return static_cast<Accessor>(found - accessor_names.begin());
}

std::string function_name(std::uint32_t slot, Accessor accessor) { return text("view{}_{}", slot, name_of(accessor)); }

std::string Manifest::use(std::uint32_t slot, Accessor accessor) {
    auto view = std::ranges::lower_bound(views, slot, {}, &ViewUse::slot);
    if (view == views.end() || view->slot != slot) view = views.insert(view, {.slot = slot});
    view->accessors.add(accessor);
    return function_name(slot, accessor);
}

std::string write_manifest(const Manifest& manifest) {
    std::string lines = text("{}arguments {}\n", line_start, manifest.argument_bytes);
    if (manifest.reports_faults) lines += text("{}faults\n", line_start);
    if (manifest.uses_subgroups) lines += text("{}subgroups\n", line_start);
    if (manifest.has_dynamic_shared) lines += text("{}dynamic_shared\n", line_start);
    for (const ViewUse& view : manifest.views) {
        lines += text("{}view {}", line_start, view.slot);
        for (std::uint32_t index = 0; index < accessor_count; ++index) {
            if (view.accessors.has(static_cast<Accessor>(index))) lines += text(" {}", accessor_names[index]);
        }
        lines += '\n';
    }
    return lines;
}

Result<Manifest> read_manifest(std::string_view image) {
    Manifest manifest;
    while (image.starts_with(line_start)) {
        const std::string_view line = take_until(image, '\n');
        if (!read_line(line.substr(line_start.size()), manifest)) {
            return failure(ErrorKind::bad_data, "a WGSL image has the unknown line '{}': rebuild the program", line);
        }
    }
    if (manifest.argument_bytes == 0) {
        return failure(ErrorKind::bad_data, "a WGSL image lacks its manifest: rebuild the program");
    }
    return manifest;
}

}  // namespace lanewise::wgsl_interface
