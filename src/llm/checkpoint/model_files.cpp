#include "llm/checkpoint/model_files.hpp"

#include "formats/gguf/gguf.hpp"
#include "formats/json_text.hpp"
#include "formats/model_format.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "formats/system_failure.hpp"

#include <set>

namespace lanewise::llm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view single_name = "model.safetensors";
constexpr std::string_view index_name = "model.safetensors.index.json";

/// A dangling link counts, so that opening it reports the fault.
bool is_listed(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

Result<std::optional<formats::Json>> read_if_listed(const fs::path& path) {
    if (!is_listed(path)) return std::nullopt;
    return LW_TRY(formats::Json::read(path));
}

Result<ModelFiles> with_settings(const fs::path& named, const fs::path& folder, formats::Safetensors weights) {
    HuggingFaceSettings settings;
    settings.config = LW_TRY(read_if_listed(folder / "config.json"));
    settings.generation_config = LW_TRY(read_if_listed(folder / "generation_config.json"));
    return ModelFiles{.name = named.string(),
                      .format = "safetensors",
                      .settings = std::move(settings),
                      .tensors = std::move(weights.tensors),
                      .mappings = std::move(weights.files)};
}

/// Links are not resolved: in the Hugging Face cache a file's siblings are beside the link, not beside its target.
Result<ModelFiles> open_safetensors_file(const fs::path& path) {
    const fs::path folder = path.parent_path();
    const fs::path index = folder / index_name;
    if (is_listed(index) && LW_TRY(formats::safetensors_shards(index)).contains(path.filename().string())) {
        return with_settings(path, folder, LW_TRY(formats::open_sharded_safetensors(index)));
    }
    return with_settings(path, folder, LW_TRY(formats::open_safetensors(path)));
}

/// For a folder with neither standard name in it: its one safetensors file, or else what to do.
Result<fs::path> find_weights(const fs::path& folder) {
    std::set<std::string> safetensors;
    std::set<std::string> others;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with('.')) continue;
        if (name.ends_with(".safetensors")) safetensors.insert(name);
        if (name.ends_with(".gguf") || name.ends_with(".bin") || name.ends_with(".pth")) others.insert(name);
    }
    const std::string name = folder.string();
    if (error) return formats::system_failure(name, "list it", error);
    if (safetensors.size() == 1) return folder / *safetensors.begin();
    if (!safetensors.empty()) {
        return failure(ErrorKind::not_found, "{}: the folder holds several safetensors files, but no {}", name,
                       index_name);
    }
    if (const auto pickle = others.lower_bound("pytorch_model");
        pickle != others.end() && pickle->starts_with("pytorch_model")) {
        return failure(ErrorKind::unsupported,
                       "{}: {} is a PyTorch pickle, which is never loaded; convert it to safetensors", name,
                       formats::printable(*pickle));
    }
    return failure(ErrorKind::not_found, "{}: the folder holds no {} or {}{}", name, single_name, index_name,
                   others.empty() ? "" : text("; name a file in it, such as {}", formats::printable(*others.begin())));
}

Result<ModelFiles> open_folder(const fs::path& folder) {
    const bool single = is_listed(folder / single_name);
    if (!single && is_listed(folder / index_name)) {
        return with_settings(folder, folder, LW_TRY(formats::open_sharded_safetensors(folder / index_name)));
    }
    const fs::path weights = single ? folder / single_name : LW_TRY(find_weights(folder));
    return with_settings(folder, folder, LW_TRY(formats::open_safetensors(weights)));
}

}  // namespace

Result<ModelFiles> open_model_files(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return open_folder(path);

    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(path));
    const formats::ModelFormat format = LW_TRY(formats::recognise_model_format(file));
    if (format == formats::ModelFormat::safetensors) return open_safetensors_file(path);
    if (format == formats::ModelFormat::llama2c) {
        formats::Llama2c model = LW_TRY(formats::read_llama2c(file));
        return ModelFiles{file.name(), "llama2.c", model.header.version, model.header, std::move(model.tensors),
                          {file}};
    }
    formats::Gguf gguf = LW_TRY(formats::open_gguf(path));
    return ModelFiles{file.name(),          "gguf", gguf.version, std::move(gguf.metadata), std::move(gguf.tensors),
                      std::move(gguf.files)};
}

}  // namespace lanewise::llm
