#pragma once
// Reads the f32 checkpoints of llama2.c: version 0, which has no magic number, and version 1.

#include "formats/mapped_file.hpp"
#include "formats/stored_tensor.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::formats {

struct Llama2cHeader {
    std::uint32_t version = 0;
    std::uint32_t width = 0;
    std::uint32_t hidden = 0;
    std::uint32_t layers = 0;
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;
    std::uint32_t vocabulary = 0;
    std::uint32_t context = 0;
    bool shares_classifier = false;
};

struct Llama2c {
    Llama2cHeader header;
    /// Views of the file. It names no tensor, so they take the names that they have in GGUF.
    std::vector<StoredTensor> tensors;
};

/// True also where a field or two of the header are corrupt, so that `read_llama2c` can say which.
bool resembles_llama2c(const MappedFile& file);

/// The file must have exactly the length that its header implies: version 0 offers no other check.
Result<Llama2c> read_llama2c(const MappedFile& file);

}  // namespace lanewise::formats
