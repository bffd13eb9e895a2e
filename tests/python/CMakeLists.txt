set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
add_test(NAME python_layout COMMAND sh -c [[rm -rf "$2" && exec "$0" --install "$1" --component python --prefix "$2"]]
    ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${site})
set_tests_properties(python_layout PROPERTIES FIXTURES_SETUP python_layout)

# These run in the oracle's Python, which has PyTorch.
set(run [[test -n "$LANEWISE_ORACLE_PYTHON" || exit 4 && exec "$LANEWISE_ORACLE_PYTHON" -B -m unittest --verbose "$0"]])
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(script IN LISTS scripts)
    string(REPLACE _test.py "" name ${script})
    add_test(NAME python_${name} COMMAND sh -c "${run}" ${name}_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(python_${name} PROPERTIES FIXTURES_REQUIRED python_layout SKIP_RETURN_CODE 4
        ENVIRONMENT "PYTHONPATH=${site};LANEWISE_TOOLS=${LANEWISE_TOOLS}")
endforeach()
