#include "compiler/wgsl/print/declarations.hpp"

#include "compiler/wgsl/launch.hpp"
#include "message/message.hpp"

#include <llvm/IR/InstIterator.h>

#include <array>
#include <set>

namespace lanewise::compiler::wgsl {

namespace {

using wgsl_interface::Accessor;

/// WebGPU counts each workgroup variable in multiples of this many bytes.
constexpr std::uint32_t workgroup_granule = 16;

struct Definition {
    const char* name;
    const char* rest;
};

/// In the order of Helper.
constexpr auto helpers = std::to_array<Definition>({
    // WGSL refuses a constant expression that overflows, divides by zero or is not finite.
    {"at_run_time", "(bits: u32) -> u32 { return bits; }"},
    // A driver may assume that `x != x` is false.
    {"is_nan", "(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }"},
    // Vulkan leaves its own remainder undefined for negative operands.
    {"signed_remainder", "(a: i32, b: i32) -> i32 { return a - a / b * b; }"},
    {"broadcast", R"((local_id: u32, condition: bool) -> bool {
    if local_id == 0u { agreed = u32(condition); }
    return workgroupUniformLoad(&agreed) != 0u;
})"},
    {"shuffle", R"((value: u32, source: u32) -> u32 {
    return subgroupShuffle(value, first_lane + (source & (lane_count - 1u)));
})"},
    {"shuffle_up", R"((value: u32, distance: u32) -> u32 {
    return subgroupShuffle(value, first_lane + select(lane, lane - distance, distance <= lane));
})"},
    {"shuffle_down", R"((value: u32, distance: u32) -> u32 {
    return subgroupShuffle(value, first_lane + select(lane, lane + distance, (distance < lane_count - lane)));
})"},
    {"shuffle_xor", R"((value: u32, mask: u32) -> u32 {
    return subgroupShuffle(value, first_lane + ((lane ^ mask) & (lane_count - 1u)));
})"},
    {"ballot", "(vote: bool) -> u32 { return subgroupBallot(vote)[first_lane / 32u]; }"},
});
static_assert(helpers.size() == std::to_underlying(Helper::ballot) + 1 && most_lanes == 32);
static_assert(std::to_underlying(WordOperation::compare_exchange) == std::to_underlying(Accessor::compare_exchange));

const char* atomic_function(WordOperation operation) {
    switch (operation) {
        case WordOperation::atomic_add: return "atomicAdd";
        case WordOperation::atomic_sub: return "atomicSub";
        case WordOperation::atomic_and: return "atomicAnd";
        case WordOperation::atomic_or: return "atomicOr";
        case WordOperation::atomic_xor: return "atomicXor";
        case WordOperation::atomic_umin: return "atomicMin";
        case WordOperation::atomic_umax: return "atomicMax";
        case WordOperation::atomic_exchange: return "atomicExchange";
        case WordOperation::store: return "atomicStore";
        default: return "atomicLoad";
    }
}

bool is_store(WordOperation operation) {
    return operation == WordOperation::store || operation == WordOperation::store4;
}

bool is_quad(WordOperation operation) {
    return operation == WordOperation::load4 || operation == WordOperation::store4;
}

/// An access to `place`, one whole element.
Expression access_element(const std::string& place, bool atomic, WordOperation operation, const Expression& value) {
    if (!atomic) return {is_store(operation) ? place + " = " + value.text : place};
    const bool only_reads = operation == WordOperation::load || operation == WordOperation::atomic_load;
    const Expression address{"&" + place};
    return only_reads ? call("atomicLoad", {address}) : call(atomic_function(operation), {address, value});
}

/// What follows the name of a function that does in steps what the array's elements cannot do at once.
std::string define_accessor(const std::string& array, bool atomic, WordOperation operation) {
    if (operation == WordOperation::load) {
        return text("(word: u32) -> u32 {{ return {}[word / 4u][word % 4u]; }}", array);
    }
    if (operation == WordOperation::compare_exchange) {
        return text(R"((word: u32, expected: u32, desired: u32) -> u32 {{
    var seen = expected;
    loop {{
        let result = atomicCompareExchangeWeak(&{}[word], expected, desired);
        seen = result.old_value;
        if result.exchanged || seen != expected {{ break; }}
    }}
    return seen;
}})",
                    array);
    }
    const bool stores = is_store(operation);
    std::vector<Expression> parts;
    std::string statements;
    for (std::uint32_t lane = 0; lane < 4; ++lane) {
        parts.push_back(access_element(text("{}[4u * quad + {}u]", array, lane), atomic,
                                       stores ? WordOperation::store : WordOperation::load,
                                       component({"value"}, lane)));
        statements += text("    {};\n", parts.back().text);
    }
    return stores ? text("(quad: u32, value: vec4u) {{\n{}}}", statements)
                  : text("(quad: u32) -> vec4u {{\n    return {};\n}}", call("vec4u", parts).text);
}

/// Only the names of values end in an underscore and a number.
std::string array_name(const Root& root, std::uint32_t number) {
    const char* kind = root.kind == RootKind::shared ? "shared" : root.kind == RootKind::local ? "local" : "table";
    const std::string hint = identifier(root.name, number);
    return hint.contains('_') && !hint.starts_with(kind) ? text("{}_{}", hint, kind) : text("{}{}", kind, number);
}

std::string list_words(llvm::ArrayRef<std::uint32_t> contents, std::uint32_t words) {
    constexpr std::uint32_t words_per_line = 8;
    std::string list;
    for (std::uint32_t index = 0; index < words; ++index) {
        list += index % words_per_line == 0 ? "\n    " : " ";
        list += word(index < contents.size() ? contents[index] : 0).text + ",";
    }
    return list;
}

}  // namespace

Declarations::Declarations(const Kernel& kernel, const std::vector<Root>& roots)
    : roots_(roots), manifest_{.argument_bytes = kernel.argument_bytes} {
    std::map<std::uint32_t, std::set<WordOperation>> uses;
    for (const llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
        if (const std::optional<WordCall> access = word_call_of(instruction)) {
            uses[access->root].insert(access->operation);
        }
    }
    for (const auto& [number, operations] : uses) {
        const Root& root = roots[number];
        if (root.kind == RootKind::view || root.kind == RootKind::arguments) continue;
        const bool has_quads = llvm::any_of(operations, is_quad);
        Array& array = arrays_[number];
        array.name = root.is_dynamic() ? "dynamic_shared" : array_name(root, number);
        manifest_.has_dynamic_shared |= root.is_dynamic();
        array.words = static_cast<std::uint32_t>(llvm::alignTo(std::max(root.words, 1U), has_quads ? 4 : 1));
        // A store to one component of a vector may write all four, and so race with another thread's.
        if (has_quads && !operations.contains(WordOperation::store)) array.element = Element::quad;
        if (llvm::any_of(operations, is_atomic)) array.element = Element::atomic;
    }
}

Expression Declarations::access(const WordCall& access, llvm::ArrayRef<Expression> operands) {
    const Root& root = roots_[access.root];
    if (root.kind == RootKind::arguments) return call(is_quad(access.operation) ? "argument4" : "argument", operands);
    if (root.kind != RootKind::view) return access_array(arrays_.at(access.root), access, operands);
    return call(manifest_.use(root.slot, static_cast<Accessor>(access.operation)), operands);
}

Expression Declarations::access_array(const Array& array, const WordCall& access, llvm::ArrayRef<Expression> operands) {
    const bool atomic = array.element == Element::atomic;
    const bool of_quads = array.element == Element::quad;
    if (is_quad(access.operation) != of_quads || access.operation == WordOperation::compare_exchange) {
        const std::string name = text("{}_{}", array.name, name_of(access.operation).str());
        if (!functions_.contains(name)) functions_[name] = define_accessor(array.name, atomic, access.operation);
        return call(name, operands);
    }
    // WGSL refuses a constant index that is out of range, even where no thread can come.
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(access.index);
    const bool is_outside = constant != nullptr && constant->getZExtValue() >= array.words / (of_quads ? 4 : 1);
    const Expression index = is_outside ? use(Helper::at_run_time, operands.front()) : operands.front();
    return access_element(text("{}[{}]", array.name, index.text), atomic, access.operation, operands.back());
}

Expression Declarations::use(Helper helper, llvm::ArrayRef<Expression> arguments) {
    const Definition& definition = helpers[std::to_underlying(helper)];
    functions_.try_emplace(definition.name, definition.rest);
    if (helper >= Helper::shuffle) manifest_.uses_subgroups = true;
    if (helper == Helper::broadcast) broadcasts_ = true;
    return call(definition.name, arguments);
}

Expression Declarations::subgroup_size() {
    manifest_.uses_subgroups = true;
    return {"subgroup_size"};
}

Expression Declarations::report(const Expression& site) {
    manifest_.reports_faults = true;
    return call("report", site);
}

std::string Declarations::declare(std::uint32_t root) const {
    const Array& array = arrays_.at(root);
    const bool of_quads = array.element == Element::quad;
    const std::string length = roots_[root].is_dynamic() ? text("lanewise_shared_quads{}", of_quads ? "" : " * 4u")
                                                         : text("{}", array.words / (of_quads ? 4 : 1));
    const char* word_type = array.element == Element::atomic ? "atomic<u32>" : "u32";
    const std::string type = text("array<{}, {}>", of_quads ? "vec4u" : word_type, length);
    switch (roots_[root].kind) {
        case RootKind::shared: return text("var<workgroup> {}: {};\n", array.name, type);
        case RootKind::local: return text("    var {}: {};\n", array.name, type);
        default:
            return text("var<private> {} = {}({}\n);\n", array.name, type,
                        list_words(roots_[root].contents, array.words));
    }
}

std::string Declarations::preamble(std::uint32_t threads) const {
    std::string module = wgsl_interface::write_manifest(manifest_) + "\n";
    std::string locals;
    for (const auto& [root, array] : arrays_) (roots_[root].kind == RootKind::local ? locals : module) += declare(root);
    if (broadcasts_) module += "var<workgroup> agreed: u32;\n";
    if (manifest_.uses_subgroups) {
        module += "var<private> lane: u32;\nvar<private> lane_count: u32;\nvar<private> first_lane: u32;\n";
    }
    for (const auto& [name, rest] : functions_) module += text("\nfn {}{}\n", name, rest);

    module += text(R"(
@compute @workgroup_size({})
fn main(
    @builtin(local_invocation_index) local_id: u32,
    @builtin(workgroup_id) place: vec3u,
    @builtin(num_workgroups) grid: vec3u,
{}) {{
    let group_id = place.x + place.y * grid.x;
)",
                   threads, manifest_.uses_subgroups ? "    @builtin(subgroup_size) adapter_lanes: u32,\n" : "");
    if (manifest_.uses_subgroups) {
        module += text(R"(    let subgroup_size = min(adapter_lanes, {}u);
    lane_count = subgroup_size;
    lane = local_id & (subgroup_size - 1u);
    first_lane = local_id & (adapter_lanes - subgroup_size);
)",
                       most_lanes);
    }
    return module + locals;
}

std::uint32_t Declarations::workgroup_bytes() const {
    std::uint64_t bytes = broadcasts_ ? workgroup_granule : 0;
    for (const auto& [root, array] : arrays_) {
        if (roots_[root].kind != RootKind::shared || roots_[root].is_dynamic()) continue;
        bytes += llvm::alignTo(4ULL * array.words, workgroup_granule);
    }
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, UINT32_MAX));
}

}  // namespace lanewise::compiler::wgsl
