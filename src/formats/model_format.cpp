#include "formats/model_format.hpp"

#include "formats/gguf/gguf.hpp"
#include "formats/llama2c/llama2c.hpp"
#include "message/message.hpp"

#include <array>

namespace lanewise::formats {
namespace {

struct Signature {
    std::string_view start;
    std::string_view explanation;
};

constexpr std::string_view pickle = "is a PyTorch pickle, which is never loaded; convert it to safetensors";
constexpr std::string_view old_ggml = "is in a GGML format from before GGUF; convert it to GGUF";

constexpr auto mistakes = std::to_array<Signature>({
    {"version https://git-lfs", "is a Git LFS pointer, not the model itself; fetch it with 'git lfs pull'"},
    {"PK\x03\x04", "is a zip archive, such as a PyTorch pickle, which is never loaded; convert it to safetensors"},
    {"\x80\x02", pickle},
    {"\x80\x04", pickle},
    {"\x1F\x8B", "is compressed with gzip; unpack it first"},
    {"lmgg", old_ggml},
    {"fmgg", old_ggml},
    {"tjgg", old_ggml},
    {"<!", "is a web page, not a model; download the file itself"},
    {"<html", "is a web page, not a model; download the file itself"},
    {"{", "is JSON, not a model; name the model's folder or its weights"},
});

/// A 64-bit length, then a JSON object. Either half may be corrupt, for the reader to report.
bool resembles_safetensors(std::string_view start) {
    if (start.size() <= 8) return false;
    const bool short_length = start.substr(4, 4) == std::string_view("\0\0\0\0", 4);
    const std::string_view header = start.substr(8);
    return header.starts_with("{\"") || (short_length && header.starts_with('{'));
}

}  // namespace

Result<ModelFormat> recognise_model_format(const MappedFile& file) {
    const std::string_view start = file.characters();
    if (start.empty()) return failure(ErrorKind::bad_data, "{}: the file is empty", file.name());
    if (start.starts_with(gguf_magic)) return ModelFormat::gguf;
    // These two begin with a number, whose bytes may equal any short signature, so they go first.
    if (resembles_llama2c(file)) return ModelFormat::llama2c;
    if (resembles_safetensors(start)) return ModelFormat::safetensors;
    for (const auto& [signature, explanation] : mistakes) {
        if (start.starts_with(signature)) return failure(ErrorKind::unsupported, "{}: {}", file.name(), explanation);
    }
    return failure(ErrorKind::bad_data,
                   "{}: not a model, or truncated or corrupt: its {} bytes begin with no GGUF magic number, "
                   "safetensors header or plausible llama2.c header",
                   file.name(), start.size());
}

}  // namespace lanewise::formats
