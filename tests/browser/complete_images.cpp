// Completes WGSL images into modules for a browser, as the runtime would. Each text, in and out, ends in a zero.
// An image gives two modules: one for views with a buffer each, and one for views that all share a buffer.

#include "wgsl_interface/bindings.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

namespace {

using namespace lanewise::wgsl_interface;

Pattern aliased_pattern(const Manifest& manifest) {
    if (manifest.views.empty()) return {};
    const bool writable = std::ranges::any_of(manifest.views, &Accessors::writes, &ViewUse::accessors);
    return {.binding_of_view = std::vector<std::uint32_t>(manifest.views.size()), .writable = {writable}};
}

bool complete(const std::string& image) {
    const lanewise::Result<Manifest> manifest = read_manifest(image);
    if (!manifest) {
        std::fprintf(stderr, "%s\n", manifest.error().message().c_str());
        return false;
    }
    for (const Pattern& pattern : {unaliased_pattern(*manifest), aliased_pattern(*manifest)}) {
        const std::string module = whole_module(image, *manifest, pattern, Dialect::standard);
        std::fwrite(module.c_str(), 1, module.size() + 1, stdout);
    }
    return true;
}

}  // namespace

int main() {
    std::string image;
    for (int letter = std::getchar(); letter != EOF; letter = std::getchar()) {
        if (letter != 0) {
            image += static_cast<char>(letter);
            continue;
        }
        if (!complete(image)) return 1;
        image.clear();
    }
    return 0;
}
