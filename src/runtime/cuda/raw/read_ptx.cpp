#include "message/message.hpp"
#include "runtime/cuda/raw/code.hpp"
#include "runtime/cuda/raw/ptx_text.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::cuda {
namespace {

using detail::CudaKind;

struct ScalarType {
    std::string_view name;
    CudaKind kind;
    std::uint32_t bytes;
};

constexpr ScalarType scalar_types[] = {
    {".b8", CudaKind::bytes, 1},     {".b16", CudaKind::bytes, 2},    {".b32", CudaKind::bytes, 4},
    {".b64", CudaKind::bytes, 8},    {".b128", CudaKind::bytes, 16},  {".u8", CudaKind::integer, 1},
    {".u16", CudaKind::integer, 2},  {".u32", CudaKind::integer, 4},  {".u64", CudaKind::integer, 8},
    {".s8", CudaKind::integer, 1},   {".s16", CudaKind::integer, 2},  {".s32", CudaKind::integer, 4},
    {".s64", CudaKind::integer, 8},  {".f16", CudaKind::floating, 2}, {".f32", CudaKind::floating, 4},
    {".f64", CudaKind::floating, 8}, {".f16x2", CudaKind::bytes, 4},
};

class PtxReader {
public:
    PtxReader(Code& code, const std::string& name) : code_(code), name_(name), tokens_(code.image) {}

    Result<void> read() {
        LW_TRY(read_version());
        while (!tokens_.peek().empty()) {
            const std::string_view token = tokens_.take();
            if (token == ".target" && code_.architecture.empty()) code_.architecture = tokens_.take();
            if (token == ".entry") LW_TRY(read_entry());
            if (token == "{") LW_TRY(skip_block());
        }
        return {};
    }

private:
    [[nodiscard]] std::unexpected<Error> expected(std::string_view what) const {
        constexpr std::size_t longest_quote = 40;
        const std::string_view token = tokens_.peek().substr(0, longest_quote);
        const std::string found = token.empty()         ? "the end of the text; is it cut short?"
                                  : token.front() < ' ' ? "a control character"
                                                        : text("'{}'", token);
        return std::unexpected(Error(ErrorKind::bad_data,
                                     text("{}:{}: expected {}, and found {}", name_, tokens_.line(), what, found),
                                     SourceLocation{name_, tokens_.line()}));
    }

    Result<std::uint32_t> read_number(std::string_view what) {
        if (const std::optional<std::uint32_t> number = tokens_.take_number()) return *number;
        return expected(what);
    }

    Result<std::string_view> read_name(std::string_view what) {
        const std::string_view token = tokens_.peek();
        const bool is_name =
            !token.empty() && ((token[0] >= 'a' && token[0] <= 'z') || (token[0] >= 'A' && token[0] <= 'Z') ||
                               std::string_view("_$%").contains(token[0]));
        if (!is_name) return expected(what);
        return tokens_.take();
    }

    Result<void> read_version() {
        if (!tokens_.take_if(".version")) return expected("a cubin, or PTX, which starts with .version");
        constexpr std::string_view what = "a version such as 7.8";
        const std::uint32_t major = LW_TRY(read_number(what));
        const std::string_view minor = tokens_.peek();
        if (major == 0 || major > 99 || minor.size() != 2 || minor[0] != '.' || minor[1] < '0' || minor[1] > '9') {
            return expected(what);
        }
        code_.ptx_version = 10 * major + (tokens_.take()[1] - '0');
        return {};
    }

    /// After its opening brace.
    Result<void> skip_block() {
        for (std::size_t depth = 1; depth > 0;) {
            if (tokens_.peek().empty()) return expected("'}'");
            const std::string_view token = tokens_.take();
            if (token == "{") ++depth;
            if (token == "}") --depth;
        }
        return {};
    }

    Result<void> read_entry() {
        Entry entry{.symbol = std::string(LW_TRY(read_name("an entry's name")))};
        if (tokens_.take_if("(") && !tokens_.take_if(")")) {
            do {
                entry.parameters.push_back(LW_TRY(read_parameter(entry)));
            } while (tokens_.take_if(","));
            if (!tokens_.take_if(")")) return expected("',' or ')' after a parameter");
        }
        while (!tokens_.take_if("{")) {
            if (tokens_.peek().empty()) return expected(text("the body of {}", entry.symbol));
            const std::string_view token = tokens_.take();
            if (token == ".reqntid") entry.required_block = LW_TRY(read_extents());
            if (token == ".pragma") skip_statement();
            if (token == ";") return {};  // Only a declaration.
        }
        code_.entries.push_back(std::move(entry));
        return skip_block();
    }

    void skip_statement() {
        while (!tokens_.peek().empty() && tokens_.take() != ";") {
        }
    }

    Result<Dim3> read_extents() {
        Dim3 extents;
        for (std::uint32_t* extent : {&extents.x, &extents.y, &extents.z}) {
            *extent = LW_TRY(read_number("a number of threads"));
            if (!tokens_.take_if(",")) break;
        }
        return extents;
    }

    Result<Parameter> read_parameter(Entry& entry) {
        if (!tokens_.take_if(".param")) return expected(".param");
        Parameter parameter;
        while (tokens_.peek().starts_with('.')) LW_TRY(read_qualifier(entry, parameter));
        if (parameter.type.empty()) return expected("a parameter's type");
        LW_TRY(read_name("a parameter's name"));
        while (tokens_.take_if("[")) {
            const std::uint32_t length = LW_TRY(read_number("an array's length"));
            if (std::uint64_t{length} * parameter.bytes > detail::most_cuda_parameter_bytes) {
                return expected(text("a parameter of {} bytes at most", detail::most_cuda_parameter_bytes));
            }
            if (!tokens_.take_if("]")) return expected("']'");
            parameter.kind = CudaKind::bytes;
            parameter.bytes *= length;
            parameter.type += text("[{}]", length);
        }
        return parameter;
    }

    /// One that is not known here leaves the entry unusable, and the rest of the module as it is.
    Result<void> read_qualifier(Entry& entry, Parameter& parameter) {
        const std::string_view word = tokens_.take();
        if (const auto* type = std::ranges::find(scalar_types, word, &ScalarType::name);
            type != std::end(scalar_types)) {
            parameter = {.kind = type->kind, .bytes = type->bytes, .type = std::string(word)};
        } else if (word == ".ptr") {
            parameter.kind = CudaKind::pointer;
            parameter.type += " .ptr";
        } else if (word == ".align") {
            const std::uint32_t alignment = LW_TRY(read_number("an alignment"));
            if (parameter.kind == CudaKind::pointer) parameter.pointee_alignment = std::max(alignment, 1U);
        } else if (word != ".global") {
            parameter.type += word;
            entry.refusal = text("its parameter {} is {}, which cannot be passed", entry.parameters.size() + 1, word);
        }
        return {};
    }

    Code& code_;
    const std::string& name_;
    PtxTokens tokens_;
};

}  // namespace

Result<Code> read_ptx(std::string_view bytes, const std::string& name) {
    Code code{.image = to_plain_text(bytes)};
    LW_TRY(PtxReader(code, name).read());
    if (const std::size_t zero = code.image.find('\0'); zero != std::string::npos) {
        return failure(ErrorKind::bad_data, "{}: the PTX has a zero byte at offset {}, where the driver would stop",
                       name, zero);
    }
    return code;
}

}  // namespace lanewise::cuda
