find_package(utf8proc REQUIRED)

set(sources
    access.cpp
    arithmetic.cpp
    budget.cpp
    builtins.cpp
    comparison.cpp
    expression_parser.cpp
    expressions.cpp
    formatting.cpp
    lexer.cpp
    methods.cpp
    number_filters.cpp
    predicates.cpp
    printing.cpp
    resolve.cpp
    scope.cpp
    sequence_filters.cpp
    statement_parser.cpp
    statements.cpp
    string_methods.cpp
    strings.cpp
    template.cpp
    text.cpp
    text_filters.cpp
    unicode.cpp
    value.cpp
    variables.cpp)
add_library(lanewise_jinja STATIC ${sources})
set_target_properties(lanewise_jinja PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_jinja_files OBJECT EXCLUDE_FROM_ALL ${sources})

foreach(target lanewise_jinja lanewise_jinja_files)
    target_link_libraries(${target} PUBLIC lanewise_formats PRIVATE utf8proc::utf8proc)
endforeach()
