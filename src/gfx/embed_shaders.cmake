# cmake -DSHADERS=files -DFOLDER=folder -P embed_shaders.cmake gives each NAME.wgsl as gfx::shaders::NAME.
set(declarations "#pragma once\n\n#include <string_view>\n\nnamespace lanewise::gfx::shaders {\n\n")
set(definitions "#include \"shaders.hpp\"\n\nnamespace lanewise::gfx::shaders {\n\n")
foreach(file IN LISTS SHADERS)
    cmake_path(GET file STEM name)
    file(READ ${file} source)
    string(APPEND declarations "extern const std::string_view ${name};\n")
    string(APPEND definitions "constinit const std::string_view ${name} = R\"wgsl(${source})wgsl\";\n")
endforeach()
file(WRITE ${FOLDER}/shaders.cpp "${definitions}\n}\n")
# Left alone where it is unchanged, so that editing a shader recompiles one small file.
file(CONFIGURE OUTPUT ${FOLDER}/shaders.hpp CONTENT "${declarations}\n}\n")
