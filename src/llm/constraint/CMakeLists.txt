find_package(utf8proc REQUIRED)

set(sources
    automaton.cpp
    code_set.cpp
    constraint.cpp
    exclusion.cpp
    grammar.cpp
    keywords.cpp
    number_shape.cpp
    pattern.cpp
    pattern_syntax.cpp
    position.cpp
    schema.cpp
    shapes.cpp
    string_shape.cpp
    terms.cpp
    token_trie.cpp)
add_library(lanewise_constraint STATIC ${sources})
set_target_properties(lanewise_constraint PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_constraint_files OBJECT EXCLUDE_FROM_ALL ${sources})

foreach(target lanewise_constraint lanewise_constraint_files)
    target_link_libraries(${target} PUBLIC lanewise_formats PRIVATE utf8proc::utf8proc)
endforeach()
