# cmake -DSHADERS=files -DOUTPUT=file -P embed_shaders.cmake defines what shaders.hpp declares.
set(definitions "#include \"shaders.hpp\"\n\nnamespace lanewise::gfx::shaders {\n\n")
foreach(file IN LISTS SHADERS)
    cmake_path(GET file STEM name)
    file(READ ${file} source)
    string(APPEND definitions "constinit const std::string_view ${name} = R\"wgsl(${source})wgsl\";\n")
endforeach()
file(WRITE ${OUTPUT} "${definitions}\n}\n")
