#include "compiler/extract/launches.hpp"

#include "compiler/location.hpp"
#include "compiler/symbols.hpp"
#include "message/message.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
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

bool is_named(llvm::StringRef scope) {
    return !scope.empty() && (llvm::isAlpha(scope.front()) || scope.front() == '_');
}

/// The nearest scope that has a name of its own, with its template arguments and without its parameters.
std::string enclosing_name(llvm::ArrayRef<std::string> scopes) {
    for (const llvm::StringRef scope : llvm::reverse(scopes)) {
        if (!is_named(scope) || scope == "const" || scope.starts_with("operator()")) continue;
        int depth = 0;
        const auto in_name = [&](char letter) {
            depth += static_cast<int>(letter == '<') - static_cast<int>(letter == '>');
            return depth > 0 || (letter != '(' && letter != '[');
        };
        return scope.take_while(in_name).str();
    }
    return {};
}

/// Follows Launcher::entry through Launcher::call to the user's callable, and sets `name` and `scope`.
void name_kernel(Launch& launch) {
    const llvm::Function* callable = last_callee(last_callee(launch.entry, "call"), "operator()");
    launch.name = "kernel";
    if (callable == nullptr) return;
    launch.name = scopes_of(*callable).back();
    if (launch.name.starts_with("FunctionKernel<")) {
        callable = last_callee(callable, "");
        if (callable == nullptr) return;
        launch.name = callable->getSubprogram()->getName();
        if (!launch.name.starts_with("__invoke")) return;
    } else if (is_named(launch.name)) {
        return;
    }
    const llvm::DISubprogram& lambda = *callable->getSubprogram();
    launch.name = text("lambda at {}:{}", llvm::sys::path::filename(lambda.getFilename()).str(), lambda.getLine());
    launch.scope = enclosing_name(scopes_of(*callable));
}

std::string symbol_for(const Launch& launch, std::size_t number) {
    const std::string name = text("{} {}", launch.scope.substr(0, max_symbol_length / 2), launch.name);
    std::string symbol;
    for (const char letter : llvm::StringRef(name).ltrim().take_front(max_symbol_length)) {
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
    Launch launch{request, entry, number(1), number(2), number(3)};
    launch.location = launch_location(*request);
    name_kernel(launch);
    return launch;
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
    for (auto [number, launch] : llvm::enumerate(launches)) launch.symbol = symbol_for(launch, number);
    return launches;
}

}  // namespace lanewise::compiler
