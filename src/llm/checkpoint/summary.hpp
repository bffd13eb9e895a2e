#pragma once
// What a model's files hold, whether or not the engine can run it. No weights are read.

#include <lanewise/result.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm {

struct TensorTotals {
    std::uint64_t tensors = 0;
    std::uint64_t parameters = 0;
    std::uint64_t bytes = 0;
};

struct NamedSize {
    std::string_view name;  ///< As in ModelConfig.
    std::uint32_t size;
};

/// `architecture`, `name` and the names of types are the file's own bytes: escape them before printing.
struct ModelSummary {
    std::string_view format;
    std::optional<std::uint32_t> version;
    std::size_t shards = 0;
    std::optional<std::string> architecture;
    std::optional<std::string> name;
    std::vector<NamedSize> shape;  ///< As much of it as is known.
    /// Masks and tables that some files store beside the weights are left out, where the family is known.
    TensorTotals total;
    std::map<std::string, TensorTotals> by_type;
    /// Why `open_checkpoint` refuses the model, if it does.
    std::optional<Error> obstacle;
};

/// Fails only where a file cannot be read or is malformed.
Result<ModelSummary> summarise_model(const std::filesystem::path& path);

}  // namespace lanewise::llm
