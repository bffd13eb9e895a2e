#include "wgsl_interface/bindings.hpp"

#include "message/message.hpp"

#include <lanewise/detail/abi.hpp>

#include <array>

namespace lanewise::wgsl_interface {
namespace {

enum class Element : std::uint8_t { word, quad, atomic };

Element element_for(Accessors accessors) {
    if (accessors.has_atomics()) return Element::atomic;
    // A store to one component may rewrite the whole vector, and so race with the threads that own the others.
    const bool has_quads = accessors.has(Accessor::load4) || accessors.has(Accessor::store4);
    return has_quads && !accessors.has(Accessor::store) ? Element::quad : Element::word;
}

/// One storage binding, and how WGSL spells an access to it.
struct Storage {
    std::string name;
    Element element;

    [[nodiscard]] std::string_view element_type() const {
        constexpr std::array<std::string_view, 3> types{"u32", "vec4<u32>", "atomic<u32>"};
        return types[static_cast<std::size_t>(element)];
    }
    [[nodiscard]] std::string load(std::string_view word) const {
        if (element == Element::quad) return text("{0}[{1} >> 2u][{1} & 3u]", name, word);
        if (element == Element::atomic) return text("atomicLoad(&{}[{}])", name, word);
        return text("{}[{}]", name, word);
    }
    [[nodiscard]] std::string store(std::string_view word, std::string_view value) const {
        if (element == Element::atomic) return text("atomicStore(&{}[{}], {});", name, word, value);
        return text("{}[{}] = {};", name, word, value);
    }
    [[nodiscard]] std::string load_quad() const {
        if (element == Element::quad) return text("return {}[quad];", name);
        return text("let word = quad * 4u; return vec4<u32>({}, {}, {}, {});", load("word"), load("word + 1u"),
                    load("word + 2u"), load("word + 3u"));
    }
    [[nodiscard]] std::string store_quad() const {
        if (element == Element::quad) return text("{}[quad] = value;", name);
        return text("let word = quad * 4u; {} {} {} {}", store("word", "value.x"), store("word + 1u", "value.y"),
                    store("word + 2u", "value.z"), store("word + 3u", "value.w"));
    }
};

/// A function's parameters, result and body.
std::string define(Accessor accessor, const Storage& storage) {
    const auto atomic = [&](std::string_view operation) {
        return text("(word: u32, value: u32) -> u32 {{ return atomic{}(&{}[word], value); }}", operation, storage.name);
    };
    switch (accessor) {
        case Accessor::load: return text("(word: u32) -> u32 {{ return {}; }}", storage.load("word"));
        case Accessor::store: return text("(word: u32, value: u32) {{ {} }}", storage.store("word", "value"));
        case Accessor::load4: return text("(quad: u32) -> vec4<u32> {{ {} }}", storage.load_quad());
        case Accessor::store4: return text("(quad: u32, value: vec4<u32>) {{ {} }}", storage.store_quad());
        case Accessor::atomic_add: return atomic("Add");
        case Accessor::atomic_sub: return atomic("Sub");
        case Accessor::atomic_and: return atomic("And");
        case Accessor::atomic_or: return atomic("Or");
        case Accessor::atomic_xor: return atomic("Xor");
        case Accessor::atomic_umin: return atomic("Min");
        case Accessor::atomic_umax: return atomic("Max");
        case Accessor::atomic_exchange: return atomic("Exchange");
        case Accessor::atomic_load:
            return text("(word: u32, value: u32) -> u32 {{ return {}; }}", storage.load("word"));
        case Accessor::compare_exchange: break;
    }
    // WGSL has only the weak form, which may fail although the values were equal.
    return text(R"((word: u32, expected: u32, desired: u32) -> u32 {{
    var old = expected;
    loop {{
        let attempt = atomicCompareExchangeWeak(&{}[word], expected, desired);
        old = attempt.old_value;
        if attempt.exchanged || old != expected {{ break; }}
    }}
    return old;
}})",
                storage.name);
}

std::string declare_arguments(const Manifest& manifest) {
    return text(R"(@group(0) @binding({}) var<uniform> lanewise_arguments: array<vec4<u32>, {}>;
fn argument(word: u32) -> u32 {{ return lanewise_arguments[word >> 2u][word & 3u]; }}
fn argument4(quad: u32) -> vec4<u32> {{ return lanewise_arguments[quad]; }}
)",
                arguments_binding, uniform_bytes(manifest.argument_bytes) / 16);
}

/// naga evaluates both sides of `&&`.
std::string declare_report() {
    return text(R"(
struct lanewise_FaultRecord {{ site: u32, image_tag: u32, claimed: atomic<u32> }}
@group(0) @binding({}) var<storage, read_write> lanewise_fault: lanewise_FaultRecord;
fn report(site: u32) {{
    if site == 0u {{ return; }}
    if atomicExchange(&lanewise_fault.claimed, 1u) == 0u {{
        lanewise_fault.site = site;
        lanewise_fault.image_tag = argument({}u);
    }}
}}
)",
                fault_binding, offsetof(detail::LaunchHeader, image_tag) / 4);
}

std::string declare_storage(const Manifest& manifest, const Pattern& pattern, std::uint32_t binding) {
    std::vector<ViewUse> views;
    Accessors accessors;
    for (std::size_t index = 0; index < manifest.views.size(); ++index) {
        if (pattern.binding_of_view[index] != binding) continue;
        views.push_back(manifest.views[index]);
        accessors.add(views.back().accessors);
    }
    const Storage storage{text("lanewise_buffer{}", binding), element_for(accessors)};
    std::string lines = text("\n@group(0) @binding({}) var<storage, {}> {}: array<{}>;\n", first_view_binding + binding,
                             pattern.writable[binding] ? "read_write" : "read", storage.name, storage.element_type());
    for (const ViewUse& view : views) {
        for (std::uint32_t index = 0; index < accessor_count; ++index) {
            const auto accessor = static_cast<Accessor>(index);
            if (!view.accessors.has(accessor)) continue;
            lines += text("fn {}{}\n", function_name(view.slot, accessor), define(accessor, storage));
        }
    }
    return lines;
}

}  // namespace

Pattern unaliased_pattern(const Manifest& manifest) {
    Pattern pattern;
    for (const ViewUse& view : manifest.views) {
        pattern.binding_of_view.push_back(pattern.writable.size());
        pattern.writable.push_back(view.accessors.writes());
    }
    return pattern;
}

std::string whole_module(std::string_view image, const Manifest& manifest, const Pattern& pattern, Dialect dialect) {
    std::string module;
    if (manifest.uses_subgroups && dialect == Dialect::standard) {
        // The analysis wants a whole workgroup to agree, where a subgroup's operations need only the subgroup to.
        module = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n\n";
    }
    module += declare_arguments(manifest);
    if (manifest.has_dynamic_shared) module += text("const lanewise_shared_quads = {}u;\n", pattern.shared_quads);
    if (manifest.reports_faults) module += declare_report();
    for (std::uint32_t binding = 0; binding < pattern.writable.size(); ++binding) {
        module += declare_storage(manifest, pattern, binding);
    }
    module += '\n';
    module += image;
    return module;
}

Result<std::string> whole_module(std::string_view image, Dialect dialect) {
    const Manifest manifest = LW_TRY(read_manifest(image));
    return whole_module(image, manifest, unaliased_pattern(manifest), dialect);
}

}  // namespace lanewise::wgsl_interface
