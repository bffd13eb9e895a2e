#include "compiler/print/c_output.hpp"

#include "compiler/placeholder.hpp"
#include "message/message.hpp"

#include <llvm/ADT/StringExtras.h>

namespace lanewise::compiler {

namespace {

using detail::PrintKind;

struct OutputFunction {
    llvm::StringLiteral name;
    llvm::StringLiteral format;  ///< Empty where the call has its own.
    unsigned skipped;            ///< Arguments, at the start.
};

constexpr OutputFunction output_functions[] = {
    {"printf", "", 0}, {"__printf_chk", "", 1}, {"__mingw_printf", "", 0}, {"puts", "%s\n", 0}, {"putchar", "%c", 0}};

void adopt(llvm::CallInst& call, const OutputFunction& function) {
    llvm::IRBuilder<> builder(&call);
    llvm::SmallVector<llvm::Value*> arguments(llvm::drop_begin(call.args(), function.skipped));
    if (!function.format.empty()) arguments.insert(arguments.begin(), builder.CreateGlobalString(function.format));
    builder.CreateCall(declare(*call.getModule(), Placeholder::printf), arguments);
    if (!call.use_empty()) call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
    call.eraseFromParent();
}

class FormatReader {
public:
    FormatReader(llvm::CallInst& call, llvm::StringRef format) : call_(call), builder_(&call), rest_(format) {}

    std::expected<Line, std::string> read() && {
        while (!rest_.empty()) {
            keep(rest_.take_until([](char letter) { return letter == '%'; }).size());
            if (rest_.starts_with("%%")) {
                keep(2);
            } else if (const llvm::StringRef start = rest_; !rest_.empty() && !read_conversion()) {
                return std::unexpected(text("'{}' {}", start.drop_back(rest_.size()).str(), problem_));
            }
        }
        return std::move(line_);
    }

private:
    void keep(std::size_t letters) {
        line_.site.format += rest_.take_front(letters);
        rest_ = rest_.drop_front(letters);
    }

    bool read_conversion() {
        keep(1);
        keep(rest_.take_while([](char letter) { return llvm::StringRef("-+ #0").contains(letter); }).size());
        llvm::Value* precision = builder_.getInt32(detail::max_printed_text_bytes);
        read_number();
        if (rest_.starts_with(".")) {
            keep(1);
            precision = read_number();
        }
        const llvm::StringRef length =
            rest_.take_while([](char letter) { return llvm::StringRef("hlzjt").contains(letter); });
        rest_ = rest_.drop_front(length.size());
        const char conversion = rest_.empty() ? '\0' : rest_.front();
        keep(rest_.empty() ? 0 : 1);

        const auto is_in = [&](llvm::StringRef letters) { return letters.contains(conversion); };
        if (is_in("diouxX")) {
            add_integer(length == "hh" ? 8 : length == "h" ? 16 : length.empty() ? 32 : 64, is_in("di"));
        } else if (is_in("aAeEfFgG")) {
            llvm::Value* value = take_argument(builder_.getDoubleTy(), "a floating-point number");
            add(PrintKind::float64, builder_.CreateBitCast(value, builder_.getInt64Ty()));
        } else if (conversion == 'c' && length.empty()) {
            add_integer(32, true);
        } else if (conversion == 's' && length.empty()) {
            add(PrintKind::text, precision, take_argument(builder_.getPtrTy(), "a string"));
        } else if (conversion == 'p') {
            llvm::Value* pointer = take_argument(builder_.getPtrTy(), "a pointer");
            add(PrintKind::uint64, builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()));
        } else {
            problem_ = "is not a conversion that a kernel has";
        }
        return problem_.empty();
    }

    /// A width or a precision.
    llvm::Value* read_number() {
        if (rest_.starts_with("*")) {
            keep(1);
            return add_integer(32, true);
        }
        const llvm::StringRef digits = rest_.take_while(llvm::isDigit);
        keep(digits.size());
        if (digits.size() > detail::max_width_digits) problem_ = "has a width or a precision over 9999";
        std::uint32_t number = 0;
        llvm::to_integer(digits, number, 10);
        return builder_.getInt32(number);
    }

    /// Any integer serves where `type` is one. After a problem it gives a stand-in.
    llvm::Value* take_argument(llvm::Type* type, const char* what) {
        llvm::Value* value = next_ < call_.arg_size() ? call_.getArgOperand(next_++) : nullptr;
        if (value != nullptr && value->getType()->getTypeID() == type->getTypeID()) return value;
        problem_ = value == nullptr ? "has no argument" : text("needs {}", what);
        return llvm::Constant::getNullValue(type);
    }

    llvm::Value* add_integer(unsigned bits, bool is_signed) {
        llvm::Type* type = builder_.getIntNTy(bits);
        llvm::Value* value = builder_.CreateIntCast(take_argument(type, "an integer"), type, is_signed);
        if (bits == 64) return add(is_signed ? PrintKind::int64 : PrintKind::uint64, value);
        return add(is_signed ? PrintKind::int32 : PrintKind::uint32,
                   builder_.CreateIntCast(value, builder_.getInt32Ty(), is_signed));
    }

    llvm::Value* add(PrintKind kind, llvm::Value* bits, llvm::Value* letters = nullptr) {
        line_.site.kinds += std::to_underlying(kind);
        line_.values.push_back({bits, letters});
        return bits;
    }

    llvm::CallInst& call_;
    llvm::IRBuilder<> builder_;
    llvm::StringRef rest_;
    unsigned next_ = 1;
    Line line_{.site = {.style = detail::PrintStyle::printf}};
    std::string problem_;
};

}  // namespace

void adopt_c_output(llvm::Module& module) {
    for (const OutputFunction& output : output_functions) {
        llvm::Function* function = module.getFunction(output.name);
        if (function == nullptr) continue;
        for (llvm::User* user : llvm::to_vector(function->users())) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(user);
            if (call != nullptr && call->getCalledFunction() == function) adopt(*call, output);
        }
    }
}

std::expected<Line, std::string> read_printf(llvm::CallInst& call, llvm::StringRef format) {
    return FormatReader(call, format).read();
}

}  // namespace lanewise::compiler
