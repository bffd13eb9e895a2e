#pragma once
// WebGPU copies whole words, and only between two buffers. A small kernel does every other copy.

#include "runtime/webgpu/program.hpp"

#include <variant>
#include <vector>

namespace lanewise::webgpu {

/// A copy that WebGPU can do itself.
struct WordCopy {
    Position to;
    Position from;
    std::size_t bytes;
};

class Copier {
public:
    using Part = std::variant<WordCopy, Invocation>;

    explicit Copier(Context& context) : context_(context) {}
    Result<void> open();

    /// The ranges do not overlap. Needs the context's lock.
    [[nodiscard]] Result<std::vector<Part>> plan(Position to, Position from, std::size_t bytes) const;

private:
    Context& context_;
    std::string image_;
    std::unique_ptr<ImageProgram> program_;
};

}  // namespace lanewise::webgpu
