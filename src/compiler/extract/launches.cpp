#include "compiler/extract/launches.hpp"

#include "compiler/location.hpp"
#include "message/message.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Path.h>

namespace lanewise::compiler {

namespace {

constexpr llvm::StringRef request_name = "lanewise_build_this_file_with_lanewise_cc";
constexpr std::size_t max_symbol_length = 96;

/// Nothing is inlined yet, so the user's line is some calls above the request.
SourceLocation launch_location(const llvm::CallBase& request) {
    llvm::SetVector<const llvm::Instruction*> calls;
    calls.insert(&request);
    for (std::size_t next = 0; next < calls.size(); ++next) {
        if (!call_chain(*calls[next]).empty()) return user_location(*calls[next]);
        for (const llvm::User* user : calls[next]->getFunction()->users()) {
            if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) calls.insert(call);
        }
    }
    return user_location(request);
}

/// The last function that `caller` calls whose name starts with `prefix`.
const llvm::Function* last_callee(const llvm::Function* caller, llvm::StringRef prefix) {
    if (caller == nullptr) return nullptr;
    const llvm::Function* last = nullptr;
    for (const llvm::Instruction& instruction : llvm::instructions(*caller)) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee == nullptr || callee->getSubprogram() == nullptr) continue;
        if (callee->getSubprogram()->getName().starts_with(prefix)) last = callee;
    }
    return last;
}

/// The class of a member function, without its namespaces.
std::string class_of(const llvm::Function& member) {
    const std::string mangled = member.getName().str();
    llvm::ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(mangled.c_str())) return {};
    const std::unique_ptr<char, decltype(&std::free)> scope(demangler.getFunctionDeclContextName(nullptr, nullptr),
                                                            &std::free);
    const std::string_view name = scope != nullptr ? scope.get() : "";
    int depth = 0;
    for (std::size_t end = name.size(); end > 0; --end) {
        const char letter = name[end - 1];
        depth += static_cast<int>(letter == '>' || letter == ')') - static_cast<int>(letter == '<' || letter == '(');
        if (depth == 0 && letter == ':') return std::string(name.substr(end));
    }
    return std::string(name);
}

/// Follows Launcher::entry through Launcher::call to the user's callable.
std::string kernel_name(const llvm::Function& entry) {
    const llvm::Function* callable = last_callee(last_callee(&entry, "call"), "operator()");
    if (callable == nullptr) return "kernel";
    std::string type = class_of(*callable);
    if (type.starts_with("FunctionKernel<")) {
        const llvm::Function* function = last_callee(callable, "");
        if (function == nullptr) return type;
        if (!function->getSubprogram()->getName().starts_with("__invoke")) {
            return function->getSubprogram()->getName().str();
        }
    } else if (!type.empty() && (llvm::isAlpha(type.front()) || type.front() == '_')) {
        return type;
    }
    const llvm::DISubprogram& lambda = *callable->getSubprogram();
    return text("lambda at {}:{}", llvm::sys::path::filename(lambda.getFilename()).str(), lambda.getLine());
}

std::string symbol_for(llvm::StringRef name, std::size_t number) {
    std::string symbol;
    for (const char letter : name.take_front(max_symbol_length)) {
        if (llvm::isAlpha(letter) || (llvm::isDigit(letter) && !symbol.empty())) {
            symbol += letter;
        } else if (!symbol.empty() && symbol.back() != '_') {
            symbol += '_';
        }
    }
    return text("{}{}kernel{}", symbol, symbol.empty() || symbol.back() == '_' ? "" : "_", number);
}

std::optional<Launch> read_request(llvm::User& user) {
    auto* request = llvm::dyn_cast<llvm::CallInst>(&user);
    if (request == nullptr || request->arg_size() != 4) return std::nullopt;
    auto* entry = llvm::dyn_cast<llvm::Function>(request->getArgOperand(0));
    if (entry == nullptr || entry->isDeclaration()) return std::nullopt;
    if (!llvm::all_of(llvm::drop_begin(request->args()), llvm::IsaPred<llvm::ConstantInt>)) return std::nullopt;
    const auto number = [&](unsigned position) {
        return static_cast<std::uint32_t>(
            llvm::cast<llvm::ConstantInt>(request->getArgOperand(position))->getZExtValue());
    };
    return Launch{request, entry, number(1), number(2), number(3), kernel_name(*entry), {}, launch_location(*request)};
}

}  // namespace

Result<std::vector<Launch>> find_launches(llvm::Module& host) {
    std::vector<Launch> launches;
    llvm::Function* marker = host.getFunction(request_name);
    if (marker == nullptr) return launches;
    for (llvm::User* user : marker->users()) {
        std::optional<Launch> launch = read_request(*user);
        if (!launch) {
            return failure(ErrorKind::invalid_argument, "{}: {} is for Device::launch alone", host.getSourceFileName(),
                           request_name.str());
        }
        launches.push_back(std::move(*launch));
    }
    llvm::DenseMap<const llvm::Function*, std::size_t> positions;
    for (const auto [position, function] : llvm::enumerate(host)) positions[&function] = position;
    const auto order = [&](const Launch& launch) {
        return std::tuple(std::string_view(launch.location.file), launch.location.line, positions[launch.entry]);
    };
    llvm::sort(launches, [&](const Launch& a, const Launch& b) { return order(a) < order(b); });
    for (auto [number, launch] : llvm::enumerate(launches)) launch.symbol = symbol_for(launch.name, number);
    return launches;
}

}  // namespace lanewise::compiler
