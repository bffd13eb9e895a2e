find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_executable(abi_runner runner.cpp)
target_link_libraries(abi_runner PRIVATE lanewise::core lanewise_message ${CMAKE_DL_LIBS})
set_target_properties(abi_runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME compiler_abi COMMAND Python3::Interpreter -B -m unittest --verbose abi_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(compiler_abi PROPERTIES
    ENVIRONMENT "LANEWISE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")

# Never built here: it gives the file an entry in compile_commands.json, for editors and clang-tidy.
add_library(abi_launches OBJECT EXCLUDE_FROM_ALL launches.cpp)
target_link_libraries(abi_launches PRIVATE lanewise_message)
