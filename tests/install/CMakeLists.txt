find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(variables LANEWISE_BUILD=${PROJECT_BINARY_DIR} LANEWISE_PYTHON=${LANEWISE_PYTHON}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
foreach(name cmake conda git wheel)
    add_test(NAME install_${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(install_${name} PROPERTIES ENVIRONMENT "${variables}")
endforeach()

# The longest tests start first, so that neither core idles at the end.
set_tests_properties(install_git install_wheel PROPERTIES COST 100)
