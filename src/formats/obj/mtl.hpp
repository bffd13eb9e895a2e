#pragma once
// Reads MTL files as they are written. materials.hpp turns them into the scene's materials.

#include <lanewise/maths.hpp>

#include "formats/scene/scene_builder.hpp"

#include <map>
#include <string>

namespace lanewise::formats::obj {

/// Keywords are in lower case.
struct MtlEntry {
    struct Map {
        std::string words;
        std::string place;
    };

    std::string place;
    std::string folder;                      ///< Of its file, from the scene's.
    std::map<std::string, Vector3> numbers;  ///< A lone number stands for all three.
    std::map<std::string, Map> maps;
};

using MtlEntries = std::map<std::string, MtlEntry, std::less<>>;

/// Adds a file's materials by name. Of two with one name, the first counts.
Result<void> read_mtl(const MappedFile& file, const std::string& folder, SceneBuilder& builder, MtlEntries& entries);

}  // namespace lanewise::formats::obj
