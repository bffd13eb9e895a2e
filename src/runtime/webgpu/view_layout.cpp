#include "runtime/webgpu/view_layout.hpp"

#include <algorithm>

namespace lanewise::webgpu {
namespace {

/// Never empty, as no binding may be.
Window window_around(const ViewRange& view) {
    const auto [buffer, offset] = view.start;
    const std::size_t begin = round_down(std::min(offset, buffer->capacity() - 1), binding_alignment);
    return {buffer, begin, std::max(round_up(offset + view.bytes, 16), begin + 16)};
}

Window joined(const Window& first, const Window& second) {
    return {first.buffer, std::min(first.begin, second.begin), std::max(first.end, second.end)};
}

/// Merges the first two bindings of one buffer that `wanted(first, second)` accepts. False if there are none.
template <class Wanted>
bool merge_one_pair(ViewLayout& layout, Wanted wanted) {
    std::vector<Window>& windows = layout.windows;
    for (std::uint32_t second = 1; second < windows.size(); ++second) {
        for (std::uint32_t first = 0; first < second; ++first) {
            if (windows[first].buffer != windows[second].buffer || !wanted(first, second)) continue;
            windows[first] = joined(windows[first], windows[second]);
            windows.erase(windows.begin() + second);
            layout.pattern.writable.erase(layout.pattern.writable.begin() + second);
            for (std::uint32_t& binding : layout.pattern.binding_of_view) {
                if (binding >= second) binding = binding == second ? first : binding - 1;
            }
            return true;
        }
    }
    return false;
}

}  // namespace

ViewLayout lay_out_views(std::span<const ViewRange> views, std::size_t most_bindings, std::size_t most_bytes) {
    ViewLayout layout;
    std::vector<Window>& windows = layout.windows;
    for (const ViewRange& view : views) {
        layout.pattern.binding_of_view.push_back(windows.size());
        layout.pattern.writable.push_back(std::ranges::any_of(
            views, [&](const ViewRange& other) { return other.written && other.start.buffer == view.start.buffer; }));
        windows.push_back(window_around(view));
    }

    const auto conflict = [&](std::uint32_t first, std::uint32_t second) {
        return layout.pattern.writable[first] && windows[first].begin < windows[second].end &&
               windows[second].begin < windows[first].end;
    };
    const auto fit_together = [&](std::uint32_t first, std::uint32_t second) {
        return windows.size() > most_bindings && joined(windows[first], windows[second]).bytes() <= most_bytes;
    };
    while (merge_one_pair(layout, conflict) || merge_one_pair(layout, fit_together)) {
    }

    // With the whole buffer bound, launches on different slices of it share a bind group.
    for (std::size_t binding = 0; binding < windows.size(); ++binding) {
        const GpuBuffer* buffer = windows[binding].buffer;
        const bool may_grow =
            !layout.pattern.writable[binding] || std::ranges::count(windows, buffer, &Window::buffer) == 1;
        if (may_grow && buffer->capacity() <= most_bytes) windows[binding] = {buffer, 0, buffer->capacity()};
    }
    return layout;
}

}  // namespace lanewise::webgpu
